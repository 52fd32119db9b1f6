// Custom operators for nbprof, over XLA's foreign function interface. Needs C++17.
//
//   static const auto twice = nbprof::Op("twice").forward([](nbprof::Call& call) {
//     const float* x = call.input(0).data<float>();
//     float* y = call.output(0).data<float>();
//     for (int64_t i = 0; i < call.input(0).size(); ++i) y[i] = 2 * x[i];
//   });
//
// Whatever an op throws becomes a Python error.

#ifndef NBPROF_OP_H_
#define NBPROF_OP_H_

#if !__has_include("xla/ffi/api/c_api.h")
#error "XLA's headers are missing. Add jax.ffi.include_dir() to the include path."
#endif

#include <complex>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "xla/ffi/api/c_api.h"

// Changes whenever a library built with an older header could be misread.
#define NBPROF_OP_ABI_VERSION 1

// Without this, the dynamic linker would make all libraries share one list of ops.
#define NBPROF_LOCAL __attribute__((visibility("hidden")))
#define NBPROF_EXPORT extern "C" __attribute__((used, visibility("default"))) inline
#define NBPROF_TEXT_OF(x) #x
#define NBPROF_TEXT(x) NBPROF_TEXT_OF(x)

struct CUstream_st;  // cudaStream_t points to one.

namespace nbprof {

// Thrown from `infer`, these reach Python as a ValueError, a TypeError and a ValueError.
struct ShapeError : std::invalid_argument { using invalid_argument::invalid_argument; };
struct DTypeError : std::invalid_argument { using invalid_argument::invalid_argument; };
struct AttrError : std::invalid_argument { using invalid_argument::invalid_argument; };

enum class DType {  // With XLA's numbers.
  bool_ = 1, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float16, float32, float64,
  complex64 = 15, bfloat16, complex128 = 18,
};

inline std::string to_string(DType dtype) {
  const char* names[] = {"", "bool", "int8", "int16", "int32", "int64", "uint8", "uint16",
                         "uint32", "uint64", "float16", "float32", "float64", "", "",
                         "complex64", "bfloat16", "", "complex128"};
  return dtype <= DType::complex128 ? names[static_cast<int>(dtype)] : "an unknown dtype";
}

// Specialise this to use a type of your own, such as CUDA's __half.
template <class T>
constexpr DType dtype_of() {
  if constexpr (std::is_same_v<T, bool>) return DType::bool_;
  else if constexpr (std::is_same_v<T, float>) return DType::float32;
  else if constexpr (std::is_same_v<T, double>) return DType::float64;
  else if constexpr (std::is_same_v<T, std::complex<float>>) return DType::complex64;
  else if constexpr (std::is_same_v<T, std::complex<double>>) return DType::complex128;
  else {
    static_assert(std::is_integral_v<T> && sizeof(T) <= 8, "No dtype matches this C++ type.");
    constexpr int width = (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4);
    return DType(static_cast<int>(std::is_signed_v<T> ? DType::int8 : DType::uint8) + width);
  }
}

// Throws unless `dtype` is one of `Ts`.
template <class... Ts>
void require(DType dtype) {
  if (((dtype == dtype_of<Ts>()) || ...)) return;
  std::string known;
  ((known += (known.empty() ? "" : " or ") + to_string(dtype_of<Ts>())), ...);
  throw DTypeError("it needs " + known + ", not " + to_string(dtype));
}

// Calls `function` with a zero of whichever of `Ts` is `dtype`:
//   dispatch<float, double>(x.dtype, [&](auto zero) { using T = decltype(zero); ... });
template <class... Ts, class Function>
void dispatch(DType dtype, Function&& function) {
  require<Ts...>(dtype);
  (void)((dtype == dtype_of<Ts>() && (function(Ts{}), true)) || ...);
}

using Shape = std::vector<int64_t>;

struct Spec {
  Shape shape;
  DType dtype;

  int64_t ndim() const { return static_cast<int64_t>(shape.size()); }
  int64_t size() const {
    int64_t size = 1;
    for (int64_t length : shape) size *= length;
    return size;
  }
};

// An array on the device that the op runs on, dense and row-major.
template <class Void>
struct Buffer : Spec {
  Void* memory;

  template <class T>
  auto* data() const {
    require<T>(dtype);
    return static_cast<std::conditional_t<std::is_const_v<Void>, const T, T>*>(memory);
  }
};
using Input = Buffer<const void>;
using Output = Buffer<void>;

namespace detail {

struct Runtime;

template <class T>
T parse(const std::string& name, const std::string& text) {
  if constexpr (std::is_same_v<T, std::string>) {
    return text;
  } else {
    static_assert(std::is_arithmetic_v<T>, "An attribute is a std::string, a bool or a number.");
    const char* expected = std::is_integral_v<T> ? "an integer in its range" : "a number";
    if constexpr (std::is_same_v<T, bool>) {
      if (text == "true" || text == "True" || text == "1") return true;
      if (text == "false" || text == "False" || text == "0") return false;
      expected = "true or false";
    } else {
      if constexpr (std::is_floating_point_v<T>) {
        if (text == "inf" || text == "-inf" || text == "nan") return T(std::stod(text));
      }
      std::istringstream stream(text);
      stream.imbue(std::locale::classic());
      decltype(+T{}) value{};  // Or an int8_t would be read as a letter.
      const bool signed_right = std::is_signed_v<T> || text.find('-') == std::string::npos;
      if (stream >> value && stream.eof() && signed_right && T(value) == value) return T(value);
    }
    throw AttrError("attribute " + name + " must be " + expected + ", not '" + text + "'");
  }
}

template <class Items>
auto& at(Items& items, size_t index, const char* what) {
  if (index < items.size()) return items[index];
  throw std::out_of_range(std::string(what) + "(" + std::to_string(index) +
                          ") does not exist here: there are " + std::to_string(items.size()));
}

}  // namespace detail

// Attributes travel as strings. `attr<double>("alpha")` parses one.
class Attrs {
 public:
  template <class T = std::string>
  T attr(const std::string& name) const {
    const auto found = attrs_.find(name);
    if (found == attrs_.end()) throw AttrError("the op does not declare the attribute " + name);
    return detail::parse<T>(name, found->second);
  }

 private:
  friend struct detail::Runtime;
  std::map<std::string, std::string> attrs_;
};

// What `infer` works on. Each output starts with the shape and dtype of the first input.
class Inference : public Attrs {
 public:
  const Spec& input(size_t index) const { return detail::at(inputs_, index, "input"); }
  Spec& output(size_t index) { return detail::at(outputs_, index, "output"); }
  // Each call reserves room for one `Call::workspace` of the same type and count.
  template <class T>
  void workspace(int64_t count) { bytes_[0] += room<T>(count); }
  template <class T>
  void backward_workspace(int64_t count) { bytes_[1] += room<T>(count); }
  // The arithmetic of one pass, which puts it on the roofline. A multiply and an add are two.
  void flops(double count) { flops_[0] = whole(count); }
  void backward_flops(double count) { flops_[1] = whole(count); }

 private:
  friend struct detail::Runtime;
  friend class Call;
  template <class T>
  static int64_t room(int64_t count) {
    if (count < 0 || count > (int64_t{1} << 56) / int64_t{sizeof(T)}) {
      throw ShapeError("a workspace cannot have " + std::to_string(count) + " elements");
    }
    return (count * int64_t{sizeof(T)} + 63) / 64 * 64;
  }
  static int64_t whole(double flops) {
    if (!(flops >= 0 && flops < 9e18)) throw std::out_of_range("flops must be from 0 to 9e18");
    return static_cast<int64_t>(flops);
  }
  std::vector<Spec> inputs_, outputs_;
  int64_t bytes_[2] = {0, 0}, flops_[2] = {-1, -1};
};

// One run of `forward` or `backward`. Outputs, gradients and workspace start as garbage.
class Call : public Attrs {
 public:
  const Input& input(size_t index) const { return detail::at(inputs_, index, "input"); }
  // In forward.
  const Output& output(size_t index) const { return detail::at(outputs_, index, "output"); }
  // In backward, which reads the first and writes the second.
  const Input& output_grad(size_t index) const { return detail::at(given_, index, "output_grad"); }
  const Output& input_grad(size_t index) const { return detail::at(grads_, index, "input_grad"); }
  // In backward, what forward wrote, if the op says `keep_outputs()`.
  const Input& kept_output(size_t index) const { return detail::at(kept_, index, "kept_output"); }
  // In a CUDA variant. Launch everything on it, and do not wait for it.
  CUstream_st* stream() const { return stream_; }

  // Takes the next part of the workspace.
  template <class T>
  T* workspace(int64_t count) {
    const int64_t bytes = Inference::room<T>(count);
    if (bytes > free_bytes_) throw std::length_error("it took more workspace than infer reserved");
    free_bytes_ -= bytes;
    return reinterpret_cast<T*>(std::exchange(free_, free_ + bytes));
  }

 private:
  friend struct detail::Runtime;
  std::vector<Input> inputs_, given_, kept_;
  std::vector<Output> outputs_, grads_;
  char* free_ = nullptr;
  int64_t free_bytes_ = 0;
  CUstream_st* stream_ = nullptr;
};

using Pass = std::function<void(Call&)>;

namespace detail {

struct Attribute {
  std::string name;
  bool required;
  std::string default_text;
  void (*check)(const std::string&, const std::string&);
};

struct Declaration {
  std::string name;
  size_t inputs = 1, outputs = 1;
  bool keeps_outputs = false;
  std::vector<Attribute> attributes;
  std::function<void(Inference&)> infer;
  Pass passes[2][2];  // CPU and CUDA; forward and backward.
};

NBPROF_LOCAL inline std::deque<Declaration>& declarations() {
  static auto* all = new std::deque<Declaration>;  // XLA's threads can outlive the destructors.
  return *all;
}

}  // namespace detail

// Declares an op: `static const auto gemm = nbprof::Op("gemm").inputs(2).forward(...);`
class Op {
 public:
  explicit Op(std::string name) : op_(&detail::declarations().emplace_back()) {
    op_->name = std::move(name);
  }
  Op& inputs(size_t count) { return op_->inputs = count, *this; }
  Op& outputs(size_t count) { return op_->outputs = count, *this; }
  Op& infer(std::function<void(Inference&)> infer) { return op_->infer = std::move(infer), *this; }
  Op& forward(Pass pass) { return op_->passes[0][0] = std::move(pass), *this; }
  Op& backward(Pass pass) { return op_->passes[0][1] = std::move(pass), *this; }
  Op& cuda_forward(Pass pass) { return op_->passes[1][0] = std::move(pass), *this; }
  Op& cuda_backward(Pass pass) { return op_->passes[1][1] = std::move(pass), *this; }
  Op& keep_outputs() { return op_->keeps_outputs = true, *this; }

  // An attribute that every call has to give.
  template <class T = std::string>
  Op& attr(std::string name) {
    const auto check = [](const std::string& key, const std::string& text) {
      detail::parse<T>(key, text);
    };
    return op_->attributes.push_back({std::move(name), true, "", check}), *this;
  }
  // An attribute with a default, whose type it has.
  template <class T>
  Op& attr(std::string name, T value) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text.precision(17);
    if constexpr (std::is_same_v<T, bool>) text << std::boolalpha << value;
    else if constexpr (std::is_arithmetic_v<T>) text << +value;
    else text << value;
    attr<std::conditional_t<std::is_arithmetic_v<T>, T, std::string>>(std::move(name));
    op_->attributes.back().required = false;
    return op_->attributes.back().default_text = text.str(), *this;
  }

 private:
  detail::Declaration* op_;
};

}  // namespace nbprof

#include "nbprof/op_runtime.h"

#endif  // NBPROF_OP_H_
