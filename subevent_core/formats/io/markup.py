"""XML without entities or outside references."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from subevent_core.errors import InputError


def parse(data: bytes) -> Element:
    """The root element, read in the encoding that the file declares."""
    try:
        root: Element = ElementTree.fromstring(data.lstrip())
    except DefusedXmlException:
        raise InputError("the XML defines entities. Remove its DOCTYPE.") from None
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"this is not valid XML: {error}. Correct it, saved as UTF-8.") from None
    return root
