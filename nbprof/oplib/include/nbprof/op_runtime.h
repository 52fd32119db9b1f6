// The entry points through which Python and XLA call a library. Include nbprof/op.h instead.
//
// Python and the library exchange lists of fields, each of which ends with a NUL.

#ifndef NBPROF_OP_RUNTIME_H_
#define NBPROF_OP_RUNTIME_H_

namespace nbprof::detail {

struct Fields {
  std::string text;
  size_t at = 0;

  void put(const std::string& field) { (text += field) += '\0'; }
  void put(int64_t number) { put(std::to_string(number)); }
  void put(const Spec& spec) {
    put(static_cast<int64_t>(spec.dtype));
    put(spec.ndim());
    for (int64_t length : spec.shape) put(length);
  }
  std::string take() {
    const size_t end = text.find('\0', at);
    if (end == std::string::npos) throw std::out_of_range("a call from Python was cut short");
    const size_t begin = std::exchange(at, end + 1);
    return text.substr(begin, end - begin);
  }
  int64_t take_number() { return std::stoll(take()); }
  Spec take_spec() {
    Spec spec{{}, DType(take_number())};
    spec.shape.resize(take_number());
    for (int64_t& length : spec.shape) length = take_number();
    return spec;
  }
};

struct Runtime {
  // Returns the kind of the exception that is being handled, and its message.
  static std::pair<std::string, std::string> failure() {
    try {
      throw;
    } catch (const ShapeError& error) {
      return {"shape", error.what()};
    } catch (const DTypeError& error) {
      return {"dtype", error.what()};
    } catch (const AttrError& error) {
      return {"attr", error.what()};
    } catch (const std::exception& error) {
      return {"other", error.what()};
    } catch (const char* text) {
      return {"other", text};
    } catch (const std::string& text) {
      return {"other", text};
    } catch (...) {
      return {"other", "it threw something that is not a std::exception"};
    }
  }

  static Fields describe() {
    Fields reply;
    for (const Declaration& op : declarations()) {
      reply.put(op.name);
      for (size_t number : {op.inputs, op.outputs, size_t{op.keeps_outputs}}) reply.put(number);
      for (const auto& device : op.passes) {
        for (const Pass& pass : device) reply.put(pass ? 1 : 0);
      }
      reply.put(op.attributes.size());
      for (const Attribute& attribute : op.attributes) {
        reply.put(attribute.name);
        reply.put(attribute.required);
        reply.put(attribute.default_text.c_str());
      }
    }
    return reply;
  }

  // A request starts with the op's number and the values of its attributes.
  static const Declaration& open(Fields& request, Attrs& attrs) {
    const Declaration& op = declarations().at(request.take_number());
    for (const Attribute& attribute : op.attributes) attrs.attrs_[attribute.name] = request.take();
    return op;
  }

  static Fields infer(Fields request) {
    Fields reply;
    try {
      Inference inference;
      const Declaration& op = open(request, inference);
      for (const Attribute& one : op.attributes) one.check(one.name, inference.attr(one.name));
      for (size_t i = 0; i < op.inputs; ++i) inference.inputs_.push_back(request.take_spec());
      inference.outputs_.assign(op.outputs, op.inputs ? inference.input(0) : Spec{{}, DType::float32});
      if (op.infer) op.infer(inference);
      reply.put("ok");
      for (int64_t bytes : inference.bytes_) reply.put(bytes);
      for (int64_t flops : inference.flops_) reply.put(flops);
      for (const Spec& output : inference.outputs_) reply.put(output);
    } catch (...) {
      const auto [kind, message] = failure();
      reply.put(kind);
      reply.put(message);
    }
    return reply;
  }

  template <class Void>
  static void take(void**& buffers, size_t count, std::vector<Buffer<Void>>& into) {
    for (size_t i = 0; i < count; ++i) {
      const auto* buffer = static_cast<const XLA_FFI_Buffer*>(*buffers++);
      Shape shape(buffer->dims, buffer->dims + buffer->rank);
      into.push_back({{std::move(shape), DType(buffer->dtype)}, buffer->data});
    }
  }

  // The operands are the inputs, then in backward the gradients and any kept outputs.
  // The last result is the workspace, since XLA's own allocator gives nothing on the CPU.
  static XLA_FFI_Error* run(XLA_FFI_CallFrame* frame, bool cuda) {
    for (auto* extension = frame->extension_start; extension; extension = extension->next) {
      if (extension->type != XLA_FFI_Extension_Metadata) continue;
      auto* metadata = reinterpret_cast<XLA_FFI_Metadata_Extension*>(extension)->metadata;
      metadata->api_version = {XLA_FFI_Api_Version_STRUCT_SIZE, nullptr, XLA_FFI_API_MAJOR,
                               XLA_FFI_API_MINOR};
      metadata->traits = 0;
#if XLA_FFI_API_MAJOR > 0 || XLA_FFI_API_MINOR > 2  // JAX 0.7 has no such field.
      metadata->state_type_id = XLA_FFI_TypeId{0};
#endif
      return nullptr;
    }
    std::string name = "The op";
    try {
      const auto* text = static_cast<const XLA_FFI_ByteSpan*>(frame->attrs.attrs[0]);
      Fields request{std::string(text->ptr, text->len)};
      Call call;
      const Declaration& op = open(request, call);
      const bool backward = request.take_number();
      name = op.name + (backward ? "_backward" : "");
      void **operands = frame->args.args, **results = frame->rets.rets;
      take(operands, op.inputs, call.inputs_);
      take(operands, backward ? op.outputs : 0, call.given_);
      take(operands, backward && op.keeps_outputs ? op.outputs : 0, call.kept_);
      take(results, backward ? op.inputs : op.outputs, backward ? call.grads_ : call.outputs_);
      const auto* workspace = static_cast<const XLA_FFI_Buffer*>(*results);
      call.free_ = static_cast<char*>(workspace->data);
      call.free_bytes_ = workspace->dims[0];
      if (cuda) {
        XLA_FFI_Stream_Get_Args get{XLA_FFI_Stream_Get_Args_STRUCT_SIZE, nullptr, frame->ctx, {}};
        if (XLA_FFI_Error* error = frame->api->XLA_FFI_Stream_Get(&get)) return error;
        call.stream_ = static_cast<CUstream_st*>(get.stream);
      }
      op.passes[cuda][backward](call);
      return nullptr;
    } catch (...) {  // One that reached XLA would end the process.
      std::string message = name + " failed: " + failure().second;
      for (char& letter : message) {
        if (letter & 0x80) letter = '?';  // Python could not raise a message that is not UTF-8.
      }
      XLA_FFI_Error_Create_Args create{XLA_FFI_Error_Create_Args_STRUCT_SIZE, nullptr,
                                       message.c_str(), XLA_FFI_Error_Code_INTERNAL};
      return frame->api->XLA_FFI_Error_Create(&create);
    }
  }
};

}  // namespace nbprof::detail

// `load` finds this text in the file, before it runs any of it.
NBPROF_EXPORT const char* nbprof_op_stamp() {
  return "nbprof-op-abi=" NBPROF_TEXT(NBPROF_OP_ABI_VERSION) ";xla-ffi=" NBPROF_TEXT(
      XLA_FFI_API_MAJOR) "." NBPROF_TEXT(XLA_FFI_API_MINOR) ";";
}

// Describes the ops if `request` is null, and else infers the outputs of one.
NBPROF_EXPORT void nbprof_op_ask(const char* request, size_t size,
                                 void (*answer)(const char*, size_t)) {
  using nbprof::detail::Runtime;
  const auto reply = request ? Runtime::infer({std::string(request, size)}) : Runtime::describe();
  answer(reply.text.data(), reply.text.size());
}

NBPROF_EXPORT XLA_FFI_Error* nbprof_op_run_cpu(XLA_FFI_CallFrame* frame) {
  return nbprof::detail::Runtime::run(frame, false);
}

NBPROF_EXPORT XLA_FFI_Error* nbprof_op_run_cuda(XLA_FFI_CallFrame* frame) {
  return nbprof::detail::Runtime::run(frame, true);
}

#endif  // NBPROF_OP_RUNTIME_H_
