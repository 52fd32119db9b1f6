"""Names in formats that are read line by line, and have no escapes."""

# Unicode has a picture of each control character. A tab does no harm.
_PICTURES = {code: 0x2400 + code for code in range(32) if code != ord("\t")}
_PICTURES |= {0x85: 0x2424, 0x2028: 0x21B5, 0x2029: 0x204B}  # Other ends of lines.
_CONTROLS = {picture: code for code, picture in _PICTURES.items()}


def on_one_line(name: str) -> str:
    return name.translate(_PICTURES)


def with_controls(name: str) -> str:
    return name.translate(_CONTROLS)


def encoded(text: str) -> bytes:
    """Half a surrogate pair, as from an undecodable file name, becomes its JSON escape."""
    return text.encode(errors="backslashreplace")
