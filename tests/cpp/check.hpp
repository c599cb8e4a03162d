// Helpers for the C++ tests.
#ifndef CHECK_HPP
#define CHECK_HPP

#include <decoder.hpp>

#include <fstream>
#include <sstream>

#include "../c/check.h"

using namespace longbridge::agent;

inline std::string contents_of(const char *path) {
    std::ifstream file(path, std::ios::binary);
    CHECK(file.is_open());
    std::ostringstream contents;
    contents << file.rdbuf();
    return contents.str();
}

#endif
