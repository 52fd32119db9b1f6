// Ops that use the parts of the header that gemm does not, and ops that go wrong.

#include <nbprof/op.h>

#include <cmath>

using nbprof::Call;
using nbprof::Inference;
using nbprof::Op;

// Gives exp(x) * counts, and the counts again. Its gradient is made from its own output.
static const auto weigh =
    Op("weigh").inputs(2).outputs(2).keep_outputs()
        .infer([](Inference& op) { op.output(1) = op.input(1); })
        .forward([](Call& call) {
          for (int64_t i = 0; i < call.input(0).size(); ++i) {
            const int32_t count = call.output(1).data<int32_t>()[i] = call.input(1).data<int32_t>()[i];
            call.output(0).data<float>()[i] = std::exp(call.input(0).data<float>()[i]) * count;
          }
        })
        .backward([](Call& call) {
          for (int64_t i = 0; i < call.input(0).size(); ++i) {
            call.input_grad(0).data<float>()[i] =
                call.output_grad(0).data<float>()[i] * call.kept_output(0).data<float>()[i];
          }
        });

// Gives its attributes back, through workspace.
static const auto echo =
    Op("echo").inputs(0).attr<uint8_t>("count").attr("flag", false).attr("text", "abc").attr("x", 0.1f)
        .infer([](Inference& op) {
          op.output(0).shape = {4};
          op.workspace<char>(1);
          op.workspace<float>(4);
        })
        .forward([](Call& call) {
          call.workspace<char>(1);
          float* values = call.workspace<float>(4);
          values[0] = call.attr<int>("count");
          values[1] = call.attr<bool>("flag");
          values[2] = call.attr("text").size();
          values[3] = call.attr<float>("x");
          for (int i = 0; i < 4; ++i) call.output(0).data<float>()[i] = values[i];
        });

static const auto twice = Op("twice").forward([](Call& call) {
  nbprof::dispatch<int8_t, uint32_t, float, std::complex<float>>(call.input(0).dtype, [&](auto zero) {
    using T = decltype(zero);
    const T* x = call.input(0).data<T>();
    for (int64_t i = 0; i < call.input(0).size(); ++i) call.output(0).data<T>()[i] = x[i] + x[i];
  });
});

static const auto fail =
    Op("fail").attr("how")
        .infer([](Inference& op) {
          const std::string how = op.attr("how");
          if (how == "infer") throw std::runtime_error("no plan");
          if (how == "negative") op.output(0).shape = {-1};
          if (how == "huge") op.output(0).shape = {int64_t{1} << 40, int64_t{1} << 40};
          if (how == "wide") op.output(0).dtype = nbprof::DType::float64;
        })
        .forward([](Call& call) {
          const std::string how = call.attr("how");
          if (how == "exception") throw std::runtime_error("out of luck \xff");
          if (how == "number") throw 7;
          if (how == "workspace") call.workspace<float>(1);
          if (how == "type") call.input(0).data<double>();
          if (how == "index") call.input(1);
        })
        .backward([](Call&) { throw std::runtime_error("no way back"); });
