// gemm(a, b, alpha=1) = alpha * a @ b, for matrices of float32 or float64.

#include <nbprof/op.h>

#include <algorithm>

namespace {

// c[n, m] = alpha * a[n, k] @ b[k, m]
template <class T>
void multiply(const T* a, const T* b, T* c, int64_t n, int64_t k, int64_t m, T alpha) {
  std::fill(c, c + n * m, T{0});
  for (int64_t row = 0; row < n; ++row) {
    for (int64_t inner = 0; inner < k; ++inner) {
      const T factor = alpha * a[row * k + inner];
      for (int64_t column = 0; column < m; ++column) {
        c[row * m + column] += factor * b[inner * m + column];
      }
    }
  }
}

template <class T>
void transpose(const T* from, T* to, int64_t rows, int64_t columns) {
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < columns; ++column) {
      to[column * rows + row] = from[row * columns + column];
    }
  }
}

void infer(nbprof::Inference& op) {
  const nbprof::Spec &a = op.input(0), &b = op.input(1);
  if (a.ndim() != 2 || b.ndim() != 2) throw nbprof::ShapeError("both inputs must be matrices");
  if (a.shape[1] != b.shape[0]) throw nbprof::ShapeError("a needs a column for each row of b");
  nbprof::dispatch<float, double>(a.dtype, [&](auto zero) {
    using T = decltype(zero);
    if (a.dtype != b.dtype) throw nbprof::DTypeError("both inputs must have one dtype");
    op.backward_workspace<T>(a.size());
    op.backward_workspace<T>(b.size());
  });
  op.output(0) = {{a.shape[0], b.shape[1]}, a.dtype};
  op.flops(2.0 * a.size() * b.shape[1]);
  op.backward_flops(4.0 * a.size() * b.shape[1]);
}

void forward(nbprof::Call& call) {
  const nbprof::Input &a = call.input(0), &b = call.input(1);
  nbprof::dispatch<float, double>(a.dtype, [&](auto zero) {
    using T = decltype(zero);
    multiply<T>(a.data<T>(), b.data<T>(), call.output(0).data<T>(), a.shape[0], a.shape[1],
                b.shape[1], call.attr<double>("alpha"));
  });
}

// For c = a @ b, the gradients are dc @ b.T and a.T @ dc.
void backward(nbprof::Call& call) {
  const nbprof::Input &a = call.input(0), &b = call.input(1);
  const int64_t n = a.shape[0], k = a.shape[1], m = b.shape[1];
  nbprof::dispatch<float, double>(a.dtype, [&](auto zero) {
    using T = decltype(zero);
    const T alpha = call.attr<double>("alpha");
    const T* dc = call.output_grad(0).data<T>();
    T* a_transposed = call.workspace<T>(a.size());
    T* b_transposed = call.workspace<T>(b.size());
    transpose(a.data<T>(), a_transposed, n, k);
    transpose(b.data<T>(), b_transposed, k, m);
    multiply(dc, b_transposed, call.input_grad(0).data<T>(), n, m, k, alpha);
    multiply(a_transposed, dc, call.input_grad(1).data<T>(), k, n, m, alpha);
  });
}

auto gemm = nbprof::Op("gemm")
                .inputs(2)
                .attr("alpha", 1.0)
                .infer(infer)
                .forward(forward)
                .backward(backward);

}  // namespace
