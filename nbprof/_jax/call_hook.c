/* The wrapper of `PjitFunction.__call__`, in C.
 *
 * It does what `jitted_call` in jitted_calls.py does, which is used where this was not
 * compiled. Only the shortcut for tiny ops is here: everything else calls back into Python.
 */
#define PY_SSIZE_T_CLEAN
#define Py_BUILD_CORE_MODULE /* For the interpreter's frames. Compiling fails if they change. */
#include <Python.h>
#include <structmember.h>
#if PY_VERSION_HEX >= 0x030E0000
#include <internal/pycore_interpframe_structs.h>
#else
#include <internal/pycore_frame.h>
#endif

#if PY_VERSION_HEX >= 0x030D0000
static long long perf_counter_ns(void) {
  PyTime_t now = 0;
  PyTime_PerfCounterRaw(&now);
  return now;
}
#define INNERMOST_FRAME(state) ((state)->current_frame)
#define INSTRUCTION(frame) ((frame)->instr_ptr)
#else
#define perf_counter_ns _PyTime_GetPerfCounter
#define INNERMOST_FRAME(state) ((state)->cframe->current_frame)
#define INSTRUCTION(frame) ((frame)->prev_instr)
#endif

/* The `__slots__` that are used, in the order of `_SLOTS` in jitted_calls.py. */
enum {
  BUSY, CALL, KNOWN_CALL, SHORTCUTS,        /* ThreadState */
  CONTEXT, DUE_NS, KNOWN, PENDING, RECORDS, /* Shortcuts */
  FUNCTION, NUMBER, OPERAND_TYPE, RESULT_TYPE, /* KnownCall */
  SLOT_COUNT
};

typedef struct {
  PyObject_HEAD
  PyObject *arguments; /* Keeps all of the following alive. */
  PyObject *original, *local, *stacks, *source, *array_type, *plain_types, *no_result;
  PyObject *call_in_full, *prepare_known, *finish_known, *end_in_full;
  Py_ssize_t offsets[SLOT_COUNT];
} Hook;

#define SLOT(object, slot) (*(PyObject **)((char *)(object) + self->offsets[slot]))

static PyObject *aval_name, *context_name, *read_name, *thread_name, *no_keywords;

/* Compare an attribute by identity. One that is missing counts as None. */
static int has_attribute(PyObject *object, PyObject *name, PyObject *expected) {
  PyObject *value = PyObject_GetAttr(object, name);
  if (value == NULL) {
    PyErr_Clear();
    return expected == Py_None;
  }
  Py_DECREF(value);
  return value == expected;
}

/* Return a hash of where each frame stands. It costs a tenth of one of JAX's tracebacks.
 * The addresses cannot be reused while a KnownCall, which holds their code, is filed under it. */
static PyObject *fingerprint(void) {
  uint64_t hash = 0;
  _PyInterpreterFrame *frame = INNERMOST_FRAME(PyThreadState_Get());
  for (; frame != NULL; frame = frame->previous) {
    hash = (hash ^ (uintptr_t)INSTRUCTION(frame)) * 0x9E3779B97F4A7C15u;
    hash ^= hash >> 32;
  }
  return PyLong_FromUnsignedLongLong(hash >> 4);
}

/* Return a new reference to the KnownCall under `key` if this call repeats it, or else NULL. */
static PyObject *find_known(Hook *self, PyObject *thread, PyObject *key, PyObject *function) {
  if (SLOT(thread, CALL) != Py_None || SLOT(thread, KNOWN_CALL) != Py_None) return NULL;
  PyObject *shortcuts = SLOT(thread, SHORTCUTS);
  PyObject *known = PyDict_GetItem(SLOT(shortcuts, KNOWN), key);
  if (known == NULL) return NULL;
  Py_INCREF(known);
  PyObject *referent = PyObject_CallNoArgs(SLOT(known, FUNCTION));
  Py_XDECREF(referent);
  if (referent == function && has_attribute(self->source, context_name, SLOT(shortcuts, CONTEXT))) {
    return known;
  }
  PyErr_Clear();
  Py_DECREF(known);
  return NULL;
}

static PyObject *call_original(Hook *self, PyObject *args, PyObject *kwargs) {
  PyObject *function = PyTuple_GET_ITEM(args, 0), *original = self->original;
  PyTypeObject *type = Py_TYPE(function);
  /* This is what the slot's wrapper would do, after copying the arguments. */
  if (kwargs == NULL && Py_IS_TYPE(original, &PyWrapperDescr_Type) &&
      PyDescr_TYPE(original) == type && type->tp_vectorcall_offset > 0 &&
      ((PyWrapperDescrObject *)original)->d_wrapped == (void *)PyVectorcall_Call) {
    vectorcallfunc call = *(vectorcallfunc *)((char *)function + type->tp_vectorcall_offset);
    if (call) return call(function, &PyTuple_GET_ITEM(args, 0) + 1, PyTuple_GET_SIZE(args) - 1, NULL);
  }
  return PyObject_Call(original, args, kwargs);
}

static int is_tiny_op(Hook *self, PyObject *known, PyObject *args, PyObject *result) {
  if ((PyObject *)Py_TYPE(result) != self->array_type) return 0;
  if (!has_attribute(result, aval_name, SLOT(known, RESULT_TYPE))) return 0;
  Py_ssize_t count = PyTuple_GET_SIZE(args);
  for (Py_ssize_t at = 1; at < count; at++) {
    PyObject *type = (PyObject *)Py_TYPE(PyTuple_GET_ITEM(args, at));
    if (type != self->array_type && PySet_Contains(self->plain_types, type) != 1) {
      PyErr_Clear();
      return 0;
    }
  }
  PyObject *operand_type = SLOT(known, OPERAND_TYPE);
  if (count < 2) return operand_type == Py_False;
  PyObject *operand = PyTuple_GET_ITEM(args, 1);
  if ((PyObject *)Py_TYPE(operand) != self->array_type) return operand_type == Py_None;
  return has_attribute(operand, aval_name, operand_type);
}

/* Append all three numbers, or none. */
static int record(PyObject *records, PyObject *number, PyObject *begin, PyObject *end) {
  Py_ssize_t size = PyList_GET_SIZE(records);
  if (!PyList_Append(records, number) && !PyList_Append(records, begin) &&
      !PyList_Append(records, end)) {
    return 1;
  }
  PyErr_Clear();
  PyList_SetSlice(records, size, PY_SSIZE_T_MAX, NULL);
  return 0;
}

/* Record a known call that has returned. Return -1 if that was interrupted. */
static int finish(Hook *self, PyObject *thread, PyObject *shortcuts, PyObject *running,
                  PyObject *result, long long end_ns) {
  PyObject *known = PyTuple_GET_ITEM(running, 0), *begin = PyTuple_GET_ITEM(running, 1);
  PyObject *args = PyTuple_GET_ITEM(running, 2), *kwargs = PyTuple_GET_ITEM(running, 3);
  PyObject *end = PyLong_FromLongLong(end_ns), *done = Py_None;
  if (end == NULL) return -1;
  if (end_ns < PyLong_AsLongLong(SLOT(shortcuts, DUE_NS)) && !PyDict_GET_SIZE(kwargs) &&
      !PyObject_Size(SLOT(shortcuts, PENDING)) && is_tiny_op(self, known, args, result) &&
      SLOT(thread, KNOWN_CALL) == running &&
      record(SLOT(shortcuts, RECORDS), SLOT(known, NUMBER), begin, end)) {
    Py_SETREF(SLOT(thread, KNOWN_CALL), Py_NewRef(Py_None));
  } else {
    done = PyObject_CallFunctionObjArgs(self->finish_known, thread, shortcuts, result, end, NULL);
    Py_XDECREF(done);
  }
  Py_DECREF(end);
  return done == NULL ? -1 : 0;
}

/* End the call in full if it is still open. This takes over `result`, which is NULL on an error. */
static PyObject *end_if_open(Hook *self, PyObject *thread, PyObject *result) {
  if (SLOT(thread, KNOWN_CALL) == Py_None && SLOT(thread, CALL) == Py_None) return result;
  PyObject *type, *error, *traceback;
  PyErr_Fetch(&type, &error, &traceback);
  PyObject *done = PyObject_CallFunctionObjArgs(self->end_in_full, thread,
                                                result ? result : self->no_result, NULL);
  if (done == NULL) { /* An interrupt, or a panic. */
    Py_XDECREF(type);
    Py_XDECREF(error);
    Py_XDECREF(traceback);
    Py_XDECREF(result);
    return NULL;
  }
  Py_DECREF(done);
  PyErr_Restore(type, error, traceback);
  return result;
}

static PyObject *call_known(Hook *self, PyObject *thread, PyObject *known, PyObject *args,
                            PyObject *kwargs) {
  PyObject *shortcuts = Py_NewRef(SLOT(thread, SHORTCUTS)), *running = NULL, *result = NULL;
  if (PyObject_Size(SLOT(shortcuts, PENDING))) {
    PyObject *done =
        PyObject_CallFunctionObjArgs(self->prepare_known, thread, shortcuts, known, NULL);
    if (done == NULL) goto end;
    Py_DECREF(done);
  }
  PyObject *begin = PyLong_FromLongLong(perf_counter_ns());
  if (begin == NULL) goto end;
  running = PyTuple_Pack(4, known, begin, args, kwargs ? kwargs : no_keywords);
  Py_DECREF(begin);
  if (running == NULL) goto end;
  Py_SETREF(SLOT(thread, KNOWN_CALL), Py_NewRef(running));
  result = call_original(self, args, kwargs);
  if (result != NULL && SLOT(thread, KNOWN_CALL) == running &&
      finish(self, thread, shortcuts, running, result, perf_counter_ns()) < 0) {
    Py_CLEAR(result);
  }
  result = end_if_open(self, thread, result);
end:
  Py_XDECREF(running);
  Py_DECREF(shortcuts);
  return result;
}

static PyObject *call_heard(Hook *self, PyObject *thread, PyObject *args, PyObject *kwargs) {
  PyObject *function = PyTuple_GET_ITEM(args, 0), *stack = NULL, *result = NULL;
  PyObject *key = fingerprint();
  if (key == NULL) return NULL;
  PyObject *known = find_known(self, thread, key, function);
  if (known == NULL && (stack = PyObject_CallMethodNoArgs(self->stacks, read_name)) != NULL) {
    known = find_known(self, thread, stack, function);
    if (known == NULL) {
      result = PyObject_CallFunctionObjArgs(self->call_in_full, self->original, thread, stack, args,
                                            kwargs ? kwargs : no_keywords, NULL);
    } else if (PyDict_SetItem(SLOT(SLOT(thread, SHORTCUTS), KNOWN), key, known) < 0) {
      PyErr_Clear();
    }
  }
  if (known != NULL) result = call_known(self, thread, known, args, kwargs);
  Py_XDECREF(known);
  Py_XDECREF(stack);
  Py_DECREF(key);
  return result;
}

static PyObject *hook_call(Hook *self, PyObject *args, PyObject *kwargs) {
  PyObject *thread = PyObject_GetAttr(self->local, thread_name);
  if (thread == NULL) return NULL;
  PyObject *result = !PyTuple_GET_SIZE(args) || PyObject_IsTrue(SLOT(thread, BUSY))
                         ? PyObject_Call(self->original, args, kwargs)
                         : call_heard(self, thread, args, kwargs);
  Py_DECREF(thread);
  return result;
}

static PyObject *hook_new(PyTypeObject *type, PyObject *arguments, PyObject *kwargs) {
  Hook *self = (Hook *)type->tp_alloc(type, 0);
  PyObject *slots;
  if (self == NULL) return NULL;
  self->arguments = Py_NewRef(arguments);
  if (!PyArg_ParseTuple(arguments, "OOOOOO!OOOOOO!", &self->original, &self->local, &self->stacks,
                        &self->source, &self->array_type, &PyFrozenSet_Type, &self->plain_types,
                        &self->no_result, &self->call_in_full, &self->prepare_known,
                        &self->finish_known, &self->end_in_full, &PyTuple_Type, &slots)) {
    Py_DECREF(self);
    return NULL;
  }
  for (int at = 0; at < SLOT_COUNT; at++) {
    PyObject *slot = PyTuple_GET_SIZE(slots) == SLOT_COUNT ? PyTuple_GET_ITEM(slots, at) : Py_None;
    if (!Py_IS_TYPE(slot, &PyMemberDescr_Type)) {
      Py_DECREF(self);
      return PyErr_Format(PyExc_TypeError, "expected %d slots", SLOT_COUNT);
    }
    self->offsets[at] = ((PyMemberDescrObject *)slot)->d_member->offset;
  }
  return (PyObject *)self;
}

static void hook_dealloc(Hook *self) {
  Py_XDECREF(self->arguments);
  Py_TYPE(self)->tp_free(self);
}

static PyObject *hook_bind(PyObject *self, PyObject *instance, PyObject *type) {
  return instance == NULL || instance == Py_None ? Py_NewRef(self) : PyMethod_New(self, instance);
}

static PyMemberDef hook_members[] = {
    {"__wrapped__", T_OBJECT_EX, offsetof(Hook, original), READONLY, NULL},
    {NULL},
};

static PyTypeObject HookType = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "nbprof._jax._call_hook.Hook",
    .tp_basicsize = sizeof(Hook),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_METHOD_DESCRIPTOR,
    .tp_new = hook_new,
    .tp_dealloc = (destructor)hook_dealloc,
    .tp_call = (ternaryfunc)hook_call,
    .tp_descr_get = hook_bind,
    .tp_members = hook_members,
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_call_hook", .m_size = -1};

PyMODINIT_FUNC PyInit__call_hook(void) {
  aval_name = PyUnicode_InternFromString("aval");
  context_name = PyUnicode_InternFromString("context");
  read_name = PyUnicode_InternFromString("read");
  thread_name = PyUnicode_InternFromString("thread");
  no_keywords = PyDict_New();
  if (!aval_name || !context_name || !read_name || !thread_name || !no_keywords) return NULL;
  PyObject *module = PyModule_Create(&definition);
  if (module != NULL && PyModule_AddType(module, &HookType) < 0) Py_CLEAR(module);
  return module;
}
