// Finds the device code in a binary file of any kind, without unpacking it.
#pragma once

#include "model/diagnostics.hpp"
#include "model/image.hpp"

namespace regpress {

inline constexpr Bytes bitcode_magic = "BC\xc0\xde";

// True for device images, their containers, and host files that might hold some.
bool is_binary_format(Bytes bytes);

// Damage is an error in `diagnostics`; the images before it are still returned.
std::vector<Image> find_images(const std::shared_ptr<const Buffer>& buffer, const std::string& file,
                               Diagnostics& diagnostics);

// The code of the objects that a program built with -rdc keeps beside its linked code, up to any damage.
std::vector<Image> images_before_link(const std::shared_ptr<const Buffer>& program);

// The images in a compressed bundle, given its unpacked bytes.
std::vector<Image> images_inside(const Image& compressed_bundle, Bytes unpacked);

}  // namespace regpress
