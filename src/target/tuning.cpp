#include "target/tuning.hpp"

namespace regpress {

const TargetTuning& Target::tuning() const {
  static const TargetTuning no_knobs({});
  return no_knobs;
}

std::vector<Kernel> kernels_in(std::string image, const std::string& file, const Target& target) {
  const auto buffer = Buffer::holding(std::move(image));
  const Payload payload{.buffer = buffer, .stored = buffer->bytes()};
  NameTable names;
  return target
      .read_image(buffer->bytes(), {.file = file, .image = Image{.kind = target.traits.image_kind, .payload = payload}},
                  names)
      .kernels;
}

Kernel kernel_in(std::string image, const Kernel& original) {
  for (Kernel& it : kernels_in(std::move(image), original.module->file, original.target())) {
    if (it.name->symbol == original.name->symbol) return std::move(it);
  }
  throw Error("the variant has no kernel of this name");
}

}  // namespace regpress
