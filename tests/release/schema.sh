#!/usr/bin/env bash
# The JSON of every command fits the schema, the schema has nothing more, and it refuses a field that it lacks.
# shellcheck source=tests/release/common.sh
source "$(dirname "$0")/common.sh"

schema=$work/regpress.schema.json
regpress --generate schema >"$schema"
cp "$source_folder"/examples/*.* "$source_folder"/tests/cases/report/classic-g80/old.log \
  "$source_folder"/tests/cases/report/launches-in-source/k.cu .
make_mock_program
sed 's/N 128/N 4/' dyn_array.cl >dyn_array.old.cl
cat >tile.cu <<'END'
__global__ void transpose(float* p, int* total) {
  __shared__ float tile[32][32];
  tile[threadIdx.x % 32][threadIdx.x / 32] = p[threadIdx.x];
  __syncthreads();
  if (p[0] > 0) atomicAdd(total, tile[threadIdx.x / 32][threadIdx.x % 32]);
}
END
cat >capped.cu <<'END'
extern "C" __global__ void __launch_bounds__(256, 8) capped(float* p, int rounds) {
  float v[48];
  for (int i = 0; i < 48; ++i) v[i] = p[threadIdx.x + 256 * i];
  for (int r = 0; r < rounds; ++r)
    for (int i = 0; i < 48; ++i) v[i] = v[i] * v[(i + 1) % 48] + 1;
  for (int i = 0; i < 48; ++i) p[threadIdx.x + 256 * i] = v[i];
}
END
"$MOCKS/make-capture" capped.capture capped.cu capped 1024 256
cp -r app.capture library.capture
jq '.kernels[0].library = "cuBLAS"' app.capture/capture.json >library.capture/capture.json
# Tiles are read from the IR beside a binary.
sed '/%.* = arith/s/$/ loc("sums.py":3:0)/' "$source_folder/tests/cases/prune/configurations/fits.ttgir" >sums.ttgir
sed s/capped/sums/ capped.cu | nvcc -x cu -arch=sm_90 -cubin - -o sums.cubin
# A partition's machine code is found by its line.
nvcc -x cu -arch=sm_90a -lineinfo -cubin - -o split.cubin <<END
extern "C" __global__ void __launch_bounds__(256, 2) split(float* p) {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
#line 3 "$PWD/split.py"
  p[threadIdx.x] += 1;
}
END
cat >split.ttgir <<END
module attributes {"ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @split(%p: !tt.ptr<f32>) {
    ttg.warp_specialize(%p) attributes {requestedRegisters = array<i32: 24>}
    default {
    }
    partition0(%q: !tt.ptr<f32>) num_warps(4) {
      tt.store %q, %sum : !tt.ptr<f32> loc("$PWD/split.py":3:0)
    }
  }
}
END

# Usage: sample DEFINITION STATUS ARGUMENTS...
sample() {
  local status=0 file
  mkdir -p "samples/$1"
  file=$(mktemp "samples/$1/XXXXXX.json")
  regpress "$3" --format json "${@:4}" >"$file" || status=$?
  ((status == $2)) || fail "regpress ${*:3} gave status $status"
  echo "$3" >>sampled
}

sample report 0 report version_regression.cubin --block 896
sample report 0 report wg_spill.hip tile.cu old.log --group
sample report 0 report k.cu --gpu gfx942
sample report 0 report library.capture
sample report 2 report missing.cubin
sample report 2 explain --no-such-flag
sample occupancy 0 occupancy --gpu hd4870 --registers 20 --block 64
sample explain 0 explain wg_spill.hip dyn_array.cl --gpu mi300x --listing
sample explain 0 explain names_demo.cu old.log
sample explain 0 explain wg_spill.hip --gpu mi250x --block 64 --edits
sample explain 0 explain tile.cu --gpu h100 --block 1024 --edits
WITH_ORIGINAL=200 sample explain 0 explain capped.capture capped.cu --edits
sample explain 0 explain sums.cubin split.cubin
sample predict 0 predict tile.cu version_regression.cubin old.log
sample predict 0 predict app.capture
sample predict_plain 0 predict --gpu hd4870 --items 65536 --alu 16 --fetch 4 --bytes-in 64 --registers 20
sample tune 0 tune wg_spill.hip --gpu mi250x --block 64 --try threads=64
WITH_ORIGINAL=200 sample tune 0 tune app.capture
WITH_OTHERS=50 sample tune 1 tune stencil.cu --try threads=256,blocks=1,unroll@5=2 --try bypass-l1 --build true --run ./app
sed 's/sum = 0/sum = 1/' stencil.cu >edited.cu
cp -r app.capture written.capture
jq '.kernels[0].shapes[0].regions = [{name: "", address: 4096, bytes: 64, chunks: ["0"]}]' app.capture/capture.json >written.capture/capture.json
sample verify 0 verify app.capture edited.cu
WITH_OTHERS=differs sample verify 1 verify written.capture edited.cu
sample capture 0 capture -o new.capture --run ./app
sample diff 1 diff dyn_array.old.cl dyn_array.cl --gpu mi300x
sample diff 1 diff version_regression.cu --compiler "$TOOLS/cuda-12.6/bin/nvcc" --compiler nvcc --block 896
sample diff 0 check version_regression.cubin
sample prune 0 prune "$source_folder/tests/cases/prune/configurations/fits.ttgir"
sample calibrate 0 calibrate
sample gpus 0 gpus
sample doctor 0 doctor
[[ $(sort -u sampled) == "$(commands | sort)" ]] || fail "not every command has a sample"

validate() {
  local against=$1 file instances=()
  shift
  for file; do instances+=(--instance "$file"); done
  "$JSONSCHEMA" --output pretty "${instances[@]}" "$against"
}

# One copy of the samples for each kind of object in them, with one more field there.
# For speed, arrays keep only the item that leads to it.
mutants() {
  jq --compact-output --slurp '
    def without_items: map_values(if type == "array" then [] else . end);
    def marked($path):
      if $path == [] then without_items | .undocumented = ""
      else (.[$path[0]] | marked($path[1:])) as $child
        | if type == "array" then [$child] else without_items | .[$path[0]] = $child end
      end;
    [.[] | {document: ., path: path(.. | objects)}] | unique_by(.path | map(strings))[]
      | .path as $path | .document | marked($path)' "$@"
}

for folder in samples/*; do
  name=${folder#*/}
  jq --arg name "$name" '.allOf = (.anyOf | map(select(.["$ref"] == "#/$defs/\($name)"))) | del(.anyOf)' "$schema" >own.json
  mutants "$folder"/*.json >lines
  split -l 1 lines "$name-mutant-"
  sed 's/,\?"undocumented":""//' lines | split -l 1 - "$name-control-"

  validate own.json "$folder"/*.json "$name"-control-* >/dev/null 2>refusals ||
    fail "a sample of $name does not fit:" "$(grep -A2 '^===' refusals | cut -c -200)"
  validate "$schema" "$name"-mutant-* >accepted 2>refusals || true
  [[ $(grep -c '^===\[ValidationError' refusals) == $(wc -l <lines) ]] ||
    fail "$name takes a field that is not documented: $(grep -o "$name-mutant-[a-z]*" accepted | xargs cat)"
done

documented=$(jq -r '.["$defs"][].properties // {} | keys[]' "$schema" | sort -u)
printed=$(jq -r '.. | objects | keys[]' samples/*/*.json | sort -u)
unseen=$(comm -23 <(echo "$documented") <(echo "$printed"))
[[ -z $unseen ]] || fail "no sample has these fields of the schema: $unseen"

# No sample has every id, so the lists themselves are compared.
jq --compact-output '.. | objects | (.enum // (.properties | objects | keys) // empty) | map(strings) | sort' "$schema" >lists
grep -hozP '\w+_ids = \K\{[^}]*\}' "$source_folder"/src/{model/*,commands/*/result}.hpp |
  tr '{}\0' '[] ' | jq --compact-output sort >ids
[[ -s ids ]] || fail "the result types have no list of ids"
! grep -vxFf lists ids || fail "the schema lacks these lists of ids"
