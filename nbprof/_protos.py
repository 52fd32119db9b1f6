"""Protobuf message classes made from short field lists, so that nothing has to be generated."""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

Schema = dict[str, dict[str, tuple[int, str]]]
"""Messages, each with its fields' numbers and types. A type that ends in * is repeated."""

_Field = descriptor_pb2.FieldDescriptorProto
_SCALARS = {
    "double": _Field.TYPE_DOUBLE,
    "int64": _Field.TYPE_INT64,
    "uint64": _Field.TYPE_UINT64,
    "string": _Field.TYPE_STRING,
    "bytes": _Field.TYPE_BYTES,
}


def message_class(root: str, schema: Schema) -> Any:
    """Return the class of `root`. Fields that the schema leaves out are skipped in parsing."""
    file = descriptor_pb2.FileDescriptorProto(name="nbprof.proto", package="n", syntax="proto3")
    for name, fields in schema.items():
        message = file.message_type.add(name=name)
        for field_name, (number, type_name) in fields.items():
            field = message.field.add(name=field_name, number=number)
            field.label = _Field.LABEL_REPEATED if "*" in type_name else _Field.LABEL_OPTIONAL
            element = type_name.rstrip("*")
            if element in _SCALARS:
                field.type = _SCALARS[element]
            else:
                field.type, field.type_name = _Field.TYPE_MESSAGE, f".n.{element}"
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(f"n.{root}"))
