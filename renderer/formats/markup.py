"""XML as a stream of tags, with no document tree and no entities."""

from collections.abc import Callable, Iterable
from xml.parsers import expat

from renderer.formats.faults import FormatError


def parse_xml(
    pieces: Iterable[bytes],
    on_start: Callable[[str, dict[str, str]], None],
    on_end: Callable[[str], None] | None = None,
    on_text: Callable[[str], None] | None = None,
) -> None:
    """Names come as "namespace name", or bare where they have no namespace."""

    def refuse_entity(*_: object) -> None:
        raise FormatError("it declares XML entities, which could name other files or grow without bound")

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = on_start, on_end, refuse_entity
    parser.CharacterDataHandler, parser.buffer_text = on_text, True
    try:
        for piece in pieces:
            parser.Parse(piece)
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        raise FormatError(f"its XML is cut off or damaged ({error})") from None
    except KeyError as error:
        raise FormatError(f"line {parser.CurrentLineNumber}: an element lacks the attribute {error}") from None
    except (ValueError, LookupError, OverflowError) as error:
        raise FormatError(f"line {parser.CurrentLineNumber}: {str(error)[:200]}") from None


def local_name(name: str) -> str:
    return name.rpartition(" ")[2]
