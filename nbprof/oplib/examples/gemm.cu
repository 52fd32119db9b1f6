// gemm.cc with a CUDA variant, so that one library serves the CPU and the GPU.

#include <cuda_runtime.h>

#include "gemm.cc"

namespace {

constexpr int kThreads = 256;

template <class T>
__global__ void multiply_kernel(const T* a, const T* b, T* c, int64_t n, int64_t k, int64_t m,
                                T alpha) {
  const int64_t at = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (at >= n * m) return;
  T sum = 0;
  for (int64_t inner = 0; inner < k; ++inner) sum += a[at / m * k + inner] * b[inner * m + at % m];
  c[at] = alpha * sum;
}

template <class T>
__global__ void transpose_kernel(const T* from, T* to, int64_t rows, int64_t columns) {
  const int64_t at = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (at < rows * columns) to[at % columns * rows + at / columns] = from[at];
}

// Runs one thread for each of `count` elements, on XLA's stream.
template <class Kernel, class... Arguments>
void launch(const nbprof::Call& call, int64_t count, Kernel kernel, Arguments... arguments) {
  if (count == 0) return;  // CUDA refuses an empty grid.
  kernel<<<(count + kThreads - 1) / kThreads, kThreads, 0, call.stream()>>>(arguments...);
  if (cudaError_t error = cudaGetLastError()) throw std::runtime_error(cudaGetErrorString(error));
}

void cuda_forward(nbprof::Call& call) {
  const nbprof::Input &a = call.input(0), &b = call.input(1);
  const int64_t n = a.shape[0], k = a.shape[1], m = b.shape[1];
  nbprof::dispatch<float, double>(a.dtype, [&](auto zero) {
    using T = decltype(zero);
    launch(call, n * m, multiply_kernel<T>, a.data<T>(), b.data<T>(), call.output(0).data<T>(), n,
           k, m, T(call.attr<double>("alpha")));
  });
}

void cuda_backward(nbprof::Call& call) {
  const nbprof::Input &a = call.input(0), &b = call.input(1);
  const int64_t n = a.shape[0], k = a.shape[1], m = b.shape[1];
  nbprof::dispatch<float, double>(a.dtype, [&](auto zero) {
    using T = decltype(zero);
    const T alpha = call.attr<double>("alpha");
    const T* dc = call.output_grad(0).data<T>();
    T *da = call.input_grad(0).data<T>(), *db = call.input_grad(1).data<T>();
    T *a_transposed = call.workspace<T>(n * k), *b_transposed = call.workspace<T>(k * m);
    launch(call, n * k, transpose_kernel<T>, a.data<T>(), a_transposed, n, k);
    launch(call, k * m, transpose_kernel<T>, b.data<T>(), b_transposed, k, m);
    launch(call, n * k, multiply_kernel<T>, dc, b_transposed, da, n, m, k, alpha);
    launch(call, k * m, multiply_kernel<T>, a_transposed, dc, db, k, n, m, alpha);
  });
}

const auto gemm_with_cuda = gemm.cuda_forward(cuda_forward).cuda_backward(cuda_backward);

}  // namespace
