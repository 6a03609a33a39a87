// MLIR prints one operation on each line, and its regions nest, so live ranges are intervals of lines.
#include "source/triton_ir.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "source/mlir_operation.hpp"

namespace regpress {
namespace {

class IrReader {
 public:
  explicit IrReader(std::string_view text) : lines_(split_lines(text)) {
    for (const std::string_view line : lines_) {
      if (line.starts_with('#')) aliases_[before(line, " ")] = after(line, " = ").value_or("");
    }
  }

  TritonIr read() && {
    for (; at_ < lines_.size(); ++at_) read_line(trim(lines_[at_]));
    if (ir_.kernel.empty() || ir_.warps < 1 || ir_.lanes < 1) throw Error("it is not the GPU IR of a Triton kernel");
    if (is_one_block_) find_peaks();
    if (std::ranges::count_if(ir_.partitions, [](const Partition& it) { return !it.worker; }) > 1)
      ir_.partitions.clear();
    return std::move(ir_);
  }

 private:
  struct Value {
    Tile tile;
    std::size_t first = 0;
    std::size_t last = 0;  // the line of its last use, or the end of the loop that uses it
    bool is_loop_result = false;
  };

  struct Region {
    IrOperation operation;
    std::size_t first = 0;
    std::set<std::size_t> used;                       // values from before the region
    std::vector<std::optional<std::size_t>> carried;  // by the position of the loop's argument
    std::vector<std::optional<std::size_t>> yielded;
  };

  static bool is_loop(const Region& region) { return is_among(region.operation.name, "scf.for scf.while"); }

  void read_module(std::string_view line) {
    const auto number = [&](std::string_view key) {
      return std::min(parse_integer(leading_word(after(line, key).value_or(""))).value_or(0), 1024);
    };
    ir_.warps = number("\"ttg.num-warps\" = ");
    ir_.lanes = number("\"ttg.threads-per-warp\" = ");
    ir_.target = before(after(line, "ttg.target = \"").value_or(""), "\"");
    // The blocks of a cluster share each tile, in a way that is not read here.
    is_one_block_ = number("\"ttg.num-ctas\" = ") <= 1;
  }

  void read_line(std::string_view line) {
    if (line.starts_with("module ")) read_module(line);
    if (line.empty() || line.starts_with('#') || line.starts_with('^') || line.starts_with("//")) return;
    const IrOperation operation = operation_in(line, aliases_);
    if (line.starts_with('}')) {
      if (!line.ends_with('{') && !regions_.empty()) close_region(operation);
      return;
    }
    const std::vector<std::optional<std::size_t>> operands = use_operands(operation);
    if (operation.name == "scf.yield" && !regions_.empty() && regions_.back().yielded.empty())
      regions_.back().yielded = operands;
    note_buffer(operation);
    note_partition(operation);
    line.ends_with('{') ? open_region(operation) : define_results(operation, operands);
  }

  std::vector<std::optional<std::size_t>> use_operands(const IrOperation& operation) {
    std::vector<std::optional<std::size_t>> operands;
    for (const std::string_view name : values_in(operation.text)) {
      const auto found = by_name_.find(name);
      operands.push_back(found == by_name_.end() ? std::nullopt : std::optional(found->second));
      if (found == by_name_.end()) continue;
      values_[found->second].last = at_;
      for (Region& region : regions_) {
        if (values_[found->second].first < region.first) region.used.insert(found->second);
      }
    }
    return operands;
  }

  // The regions of warp_specialize start on the lines after it.
  void note_partition(const IrOperation& operation) {
    ir_.calls_driver |= is_among(operation.name, "tt.assert tt.print");
    if (operation.name == "ttg.warp_specialize") {
      ir_.has_specialised_warps = true;
      requests_ = split(before(after(operation.text, "requestedRegisters = array<i32:").value_or(""), ">"), ',');
    }
    const auto worker = operation.name.starts_with("partition")
                            ? parse_integer(operation.name.substr(std::strlen("partition")))
                            : std::nullopt;
    if (worker || operation.name == "default") {
      const auto warps = parse_integer(leading_word(after(operation.text, " num_warps(").value_or("")));
      Partition& partition = ir_.partitions.emplace_back(
          Partition{.worker = worker, .warps = std::clamp(warps.value_or(ir_.warps), 1, 1024)});
      if (worker && *worker >= 0 && *worker < std::ssize(requests_)) {
        if (const auto count = parse_integer(trim(requests_[*worker])))
          partition.requested_registers = std::clamp(*count, 0, 1024);
      }
      partition_depth_ = regions_.size() + 1;
    }
    if (!partition_depth_) return;
    if (ir_.partitions.back().worker) worker_of_line_[at_] = ir_.partitions.size() - 1;
    if (operation.origin.location.has_line() && !operation.name.starts_with("ttg.warp_"))
      ir_.partitions.back().lines.insert(operation.origin.location);
  }

  // A buffer that the IR frees by itself is allocated from one line to the other.
  void note_buffer(const IrOperation& operation) {
    const std::int64_t bytes = bytes_of_shape(after(operation.text, "memdesc<").value_or(""));
    if (operation.name == "ttg.local_alloc" && !operation.results.empty()) buffers_[operation.results.front()] = at_;
    const std::vector<std::string_view> names = values_in(operation.text);
    if (operation.name != "ttg.local_dealloc" || names.empty() || !is_one_block_) return;
    const auto allocation = buffers_.find(names.front());
    if (allocation == buffers_.end()) return;
    shared_by_line_.resize(lines_.size());
    for (std::size_t line = allocation->second; line < at_; ++line)
      ir_.least_shared_bytes = std::max(ir_.least_shared_bytes, shared_by_line_[line] += bytes);
    buffers_.erase(allocation);
  }

  std::optional<std::size_t> define(std::string_view name, std::optional<Tile> tile, const NamedLocation& origin) {
    by_name_.erase(std::string(name));
    if (!tile || tile->type == "int1") return std::nullopt;
    tile->name = origin.name;
    tile->defined = origin.location;
    values_.push_back({std::move(*tile), at_, at_});
    return by_name_[std::string(name)] = values_.size() - 1;
  }

  // Makes the name that was just defined stand for an earlier value.
  void alias(const std::string& name, std::size_t value) {
    by_name_[name] = value;
    values_[value].last = at_;
  }

  // The pipeliner peels the last iterations off a loop. They update its result in place, and select between the two.
  [[nodiscard]] std::optional<std::size_t> peeled_update(
      const IrOperation& operation, const Tile& result, const std::vector<std::optional<std::size_t>>& operands) const {
    for (const auto& operand : operands) {
      if (!operand || !values_[*operand].is_loop_result) continue;
      const Tile& tile = values_[*operand].tile;
      const bool repeats_update = tile.defined == operation.origin.location && tile.shape == result.shape;
      if (repeats_update || (operation.name == "arith.select" && std::ranges::count(operands, operand) == 2))
        return operand;
    }
    return std::nullopt;
  }

  void define_results(const IrOperation& operation, const std::vector<std::optional<std::size_t>>& operands) {
    const std::string_view mnemonic = operation.mnemonic();
    const bool is_load = contains(mnemonic, "load") || contains(mnemonic, "atomic") || contains(mnemonic, "gather");
    const bool is_view = is_among(mnemonic, "broadcast expand_dims warp_group_dot_wait");
    const bool has_data = std::ranges::any_of(operands, [](const auto& it) { return it.has_value(); });
    const bool makes_data = (is_load || has_data || contains(mnemonic, "dot")) && !mnemonic.starts_with("cmp");
    const std::vector<std::string_view> types = operation.result_types();
    for (std::size_t at = 0; at < types.size(); ++at) {
      const std::string& name = operation.results[at];
      const auto tile = makes_data && !is_view ? tile_of(types[at], aliases_, is_load) : std::nullopt;
      // An address is computed as it is used, whatever its operands are.
      define(name, tile && tile->type != "pointer" ? tile : std::nullopt, operation.origin);
      if (const auto viewed = is_view && at < operands.size() ? operands[at] : std::nullopt) by_name_[name] = *viewed;
      if (const auto updated = tile ? peeled_update(operation, *tile, operands) : std::nullopt) alias(name, *updated);
    }
    if (!operation.origin.name.empty() && !operation.results.empty() &&
        !loop_lines_.contains(operation.origin.location))
      ir_.variable_of_line.emplace(operation.origin.location, operation.origin.name);
    origins_[at_] = operation.origin.location;
  }

  void open_region(const IrOperation& operation) {
    Region& region = regions_.emplace_back(Region{operation, at_});
    if (operation.text.starts_with("tt.func public @"))
      ir_.kernel = leading_word(after(operation.text, "@").value_or(""));
    if (!is_loop(region)) return;
    ir_.has_loop = true;
    const std::vector<std::string_view> types = operation.result_types();
    const std::vector<std::string_view> arguments = split(after(operation.text, "(").value_or(""), ',');
    int registers = 0;
    for (std::size_t at = 0; at < std::min(types.size(), arguments.size()); ++at) {
      const auto value = define(before(trim(arguments[at]), " "), tile_of(types[at], aliases_), {});
      region.carried.push_back(value);
      if (!value) continue;
      values_[*value].tile.is_carried = true;
      if (contains(values_[*value].tile.type, "float")) registers += values_[*value].tile.registers;
    }
    if (is_one_block_) ir_.carried_registers = std::max(ir_.carried_registers, registers);
  }

  // A region's location, and a reduction's types, are printed at its end.
  void close_region(const IrOperation& end) {
    if (regions_.size() == partition_depth_) partition_depth_.reset();
    Region region = std::move(regions_.back());
    regions_.pop_back();
    IrOperation& operation = region.operation;
    if (operation.text.starts_with("tt.func public")) ir_.definition = end.origin.location;
    if (is_among(operation.name, "tt.reduce tt.scan")) {
      const std::string_view body(lines_[region.first].data(), lines_[at_].data());
      ir_.has_float_reduction |= contains(body, "arith.addf") || contains(body, "arith.mulf");
      define_results({operation.results, operation.name, end.text, end.origin}, {std::size_t{0}});
      return;
    }
    if (is_loop(region)) {
      for (const std::size_t value : region.used) values_[value].last = at_;
      // Triton gives a loop the name of the first variable that it carries.
      loop_lines_.insert(end.origin.location);
      ir_.variable_of_line.erase(end.origin.location);
    }
    const std::vector<std::string_view> types = operation.result_types();
    for (std::size_t at = 0; at < types.size(); ++at) {
      const auto yielded = at < region.yielded.size() ? region.yielded[at] : std::nullopt;
      const auto carried = at < region.carried.size() ? region.carried[at] : std::nullopt;
      if (carried) name_carried(values_[*carried].tile, yielded, end.origin.location, region, at);
      define_region_result(operation.results[at], types[at], carried ? carried : yielded, carried.has_value());
    }
  }

  void define_region_result(const std::string& name, std::string_view type, std::optional<std::size_t> source,
                            bool is_carried) {
    if (source && values_[*source].is_loop_result) {
      alias(name, *source);
      return;
    }
    const Tile named = source ? values_[*source].tile : Tile{};
    const auto value = define(name, source ? tile_of(type, aliases_) : std::nullopt, {named.name, named.defined});
    if (value) values_[*value].is_loop_result = values_[*value].tile.is_carried = is_carried;
  }

  // An argument of a loop has no location. Its SSA name is that of its variable with a serial number, or "argN".
  void name_carried(Tile& tile, std::optional<std::size_t> yielded, const SourceLocation& loop, const Region& region,
                    std::size_t position) {
    std::string_view name = before(trim(split(after(region.operation.text, "(").value_or(""), ',').at(position)), " ");
    name = name.substr(std::min<std::size_t>(1, name.size()));
    if (parse_integer(name.substr(name.rfind('_') + 1))) name = name.substr(0, name.rfind('_'));
    const bool is_nameless = name.starts_with("arg") && parse_integer(name.substr(3));
    const Tile update = yielded ? values_[*yielded].tile : Tile{};
    tile.name = is_nameless ? update.name : std::string(name);
    tile.defined = update.defined.has_line() ? update.defined : loop;
    // The next iteration's value takes the same registers, so a pointer stays live until the loop ends.
    if (yielded) {
      values_[*yielded].tile.is_carried = true;
    } else {
      values_[region.carried.at(position).value_or(0)].last = at_;
    }
  }

  // The position among the partitions of the worker that runs a line. The default partition's warps run all the others.
  [[nodiscard]] std::optional<std::size_t> worker_at(std::size_t line) const {
    const auto found = worker_of_line_.find(line);
    return found == worker_of_line_.end() ? std::nullopt : std::optional(found->second);
  }

  // A result can take the registers of an operand that dies, so a value counts up to the line before its last use.
  [[nodiscard]] TilePeak peak_of(std::optional<std::size_t> worker) const {
    auto own = values_ | std::views::filter([&](const Value& it) { return worker_at(it.first) == worker; });
    std::vector<std::int64_t> changes(lines_.size());
    for (const Value& it : own) {
      changes[it.first] += it.tile.registers;
      changes[it.last] -= it.tile.registers;
    }
    TilePeak peak{.warps = worker ? ir_.partitions[*worker].warps : ir_.warps};
    std::size_t peak_line = 0;
    std::int64_t live = 0;
    std::int64_t most = 0;
    for (std::size_t line = 0; line < changes.size(); ++line) {
      live += changes[line];
      if (live <= most || !origins_.contains(line) || !origins_.at(line).has_line() || worker_at(line) != worker)
        continue;
      most = live;
      peak_line = line;
      peak.location = origins_.at(line);
    }
    for (const Value& it : own) {
      if (it.first <= peak_line && peak_line < it.last) peak.tiles.push_back(it.tile);
    }
    std::ranges::stable_sort(peak.tiles, std::greater(), &Tile::registers);
    return peak;
  }

  void find_peaks() {
    constexpr std::size_t most_partitions = 64;  // more are a sign of damage, and would take long
    ir_.peak = peak_of(std::nullopt);
    const std::vector<Tile> default_tiles = ir_.peak.tiles;
    for (std::size_t at = 0; at < std::min(ir_.partitions.size(), most_partitions); ++at) {
      const TilePeak peak = ir_.partitions[at].worker ? peak_of(at) : TilePeak{.tiles = default_tiles};
      ir_.partitions[at].tiles = peak.tiles;
      if (peak.registers() > ir_.peak.registers()) ir_.peak = peak;
    }
  }

  std::vector<std::string_view> lines_;
  MlirAliases aliases_;
  std::size_t at_ = 0;
  TritonIr ir_;
  bool is_one_block_ = true;
  std::vector<Value> values_;
  std::map<std::string, std::size_t, std::less<>> by_name_;
  std::vector<Region> regions_;
  std::map<std::size_t, SourceLocation> origins_;  // by line of the IR
  std::set<SourceLocation> loop_lines_;
  std::map<std::string, std::size_t, std::less<>> buffers_;  // the line that allocates each
  std::vector<std::int64_t> shared_by_line_;
  std::vector<std::string_view> requests_;      // the registers of the latest warp_specialize's workers
  std::optional<std::size_t> partition_depth_;  // among the regions, while the latest partition is open
  std::map<std::size_t, std::size_t> worker_of_line_;
};

}  // namespace

TritonIr read_triton_ir(std::string_view text) { return IrReader(text).read(); }

std::int64_t largest_tile_bytes(std::string_view text) {
  constexpr std::string_view start = "tensor<";
  std::int64_t largest = 0;
  for (const std::string_view line : split_lines(text)) {
    // The type of the result comes last.
    const std::size_t at = line.rfind(start);
    if (at == std::string_view::npos) continue;
    const std::string_view shape = before(line.substr(at + start.size()), ">");
    if (contains(shape, "xf") || contains(shape, "xbf") || contains(line, "tt.dot"))
      largest = std::max(largest, bytes_of_shape(shape));
  }
  return largest;
}

}  // namespace regpress
