"""Parsing of an InkML document into traces and the contexts that apply to them."""

import io
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from signenrol.formats.errors import FileError, quote_excerpt
from signenrol.formats.limits import (
    MAX_CHANNELS,
    MAX_CONTEXTS,
    MAX_DEFINITION_TAGS,
    MAX_ELEMENT_COUNT,
    MAX_NESTING_DEPTH,
    check_limit,
)

NAMESPACE = "http://www.w3.org/2003/InkML"

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"


@dataclass(frozen=True)
class InkmlChannel:
    """One <channel> of a trace format."""

    name: str
    unit: str | None = None
    resolution: float = 1.0  # stored values in one unit
    maximum: float | None = None
    default: float = 0.0
    sign: int = 1
    intermittent: bool = False  # a point may omit it


@dataclass(frozen=True)
class InkmlContext:
    """The channels and clock that apply to a trace."""

    channels: tuple[InkmlChannel, ...] = (InkmlChannel("X"), InkmlChannel("Y"))
    start_ms: float | None = None  # the time origin of its traces
    uniform_rate_hz: float | None = None


def list_traces(content: bytes) -> list[tuple[Element, InkmlContext]]:
    """Return each non-empty <trace> in `content` with its context, in document order."""
    traces = _ContextResolver(_parse_ink_element(content)).list_traces()
    return [(element, context) for element, context in traces if (element.text or "").strip()]


def _parse_ink_element(content: bytes) -> Element:
    """Return the single <ink> element at any depth of `content`, with InkML's namespace removed."""
    check_limit(content.count(b"<"), MAX_ELEMENT_COUNT, "tags")
    ink_elements: list[Element] = []
    depth = 0
    try:
        for event, element in iterparse(io.BytesIO(content), events=("start", "end")):
            depth += 1 if event == "start" else -1
            check_limit(depth, MAX_NESTING_DEPTH, "levels of nesting")
            if event == "end":
                element.tag = element.tag.removeprefix(f"{{{NAMESPACE}}}")
                if element.tag == "ink":
                    ink_elements.append(element)
    except DefusedXmlException:
        raise FileError("The XML declares entities, which are not allowed.") from None
    except (ParseError, ValueError, LookupError) as error:
        raise FileError(f"The XML is damaged: {error}.") from None
    if not ink_elements:
        raise FileError("The XML holds no InkML <ink> element.")
    if len(ink_elements) > 1:
        raise FileError(
            f"The XML holds {len(ink_elements)} <ink> elements, but a signature is one."
        )
    return ink_elements[0]


def get_numeric_attribute(element: Element, attribute: str) -> float | None:
    """Return `attribute` of `element` as a finite number, or None if it is absent."""
    text = element.get(attribute)
    if text is None:
        return None
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise FileError(f"The {attribute} of a <{element.tag}> is {quote_excerpt(text)}, not a number.")


class _ContextResolver:
    """Resolves and caches the contexts of one <ink> element."""

    def __init__(self, ink: Element) -> None:
        self._ink = ink
        self._by_id = {
            key: element
            for element in ink.iter()
            if (key := element.get(_XML_ID) or element.get("id"))
        }
        self._resolved: dict[Element, InkmlContext] = {}

    def list_traces(self) -> list[tuple[Element, InkmlContext]]:
        """Return every <trace> with its context, in document order."""
        default = InkmlContext()
        # Some programs define one context and never refer to it.
        if len(defined_contexts := self._ink.findall("definitions/context")) == 1:
            default = self._resolve_context(defined_contexts[0], default)
        return list(self._iter_traces(self._ink, default)) or [
            trace
            for definition in self._ink.findall("definitions")
            for trace in self._iter_traces(definition, default)
        ]

    def _iter_traces(
        self, parent: Element, current: InkmlContext
    ) -> Iterator[tuple[Element, InkmlContext]]:
        for child in parent:
            if child.tag in ("context", "traceFormat"):
                current = self._resolve_context(child, current)
            elif child.tag == "traceGroup":
                yield from self._iter_traces(child, self._resolve_reference(child, current))
            elif child.tag == "trace":
                yield child, self._resolve_reference(child, current)

    def _resolve_reference(
        self, element: Element, current: InkmlContext, depth: int = 0
    ) -> InkmlContext:
        """Return the context that `element` refers to, or `current` if it refers to none."""
        if element.get("contextRef") == "#DefaultContext":
            return InkmlContext()
        target = self._find_referenced(element, "contextRef")
        return (
            current if target is None else self._resolve_context(target, InkmlContext(), depth + 1)
        )

    def _resolve_context(
        self, element: Element, inherited: InkmlContext, depth: int = 0
    ) -> InkmlContext:
        """Return `inherited` with the overrides that `element` defines."""
        check_limit(depth, MAX_NESTING_DEPTH, "levels of nesting")
        if element not in self._resolved:
            check_limit(len(self._resolved) + 1, MAX_CONTEXTS, "contexts")
            context = self._resolve_reference(element, inherited, depth)
            ink_source = self._find_definition(element, "inkSource")
            trace_format = (
                element
                if element.tag == "traceFormat"
                else self._find_definition(element, "traceFormat")
            )
            if trace_format is None and ink_source is not None:
                trace_format = ink_source.find("traceFormat")
            if trace_format is not None:
                context = replace(context, channels=_parse_channels(trace_format, ink_source))
            if ink_source is not None and (rate := ink_source.find("sampleRate")) is not None:
                uniform = rate.get("uniform", "true") == "true"
                context = replace(
                    context,
                    uniform_rate_hz=get_numeric_attribute(rate, "value") if uniform else None,
                )
            if (timestamp := self._find_definition(element, "timestamp")) is not None:
                context = replace(context, start_ms=self._resolve_timestamp(timestamp))
            self._resolved[element] = context
        return self._resolved[element]

    def _resolve_timestamp(self, timestamp: Element, depth: int = 0) -> float:
        """Return the time of the <timestamp> element `timestamp`, in milliseconds."""
        check_limit(depth, MAX_NESTING_DEPTH, "levels of nesting")
        time = get_numeric_attribute(timestamp, "time")
        if time is None:
            with suppress(ValueError):
                parsed_time = datetime.fromisoformat(timestamp.get("timeString", ""))
                time = parsed_time.replace(tzinfo=parsed_time.tzinfo or UTC).timestamp() * 1000
        if time is None and (base := self._find_referenced(timestamp, "timestampRef")) is not None:
            time = self._resolve_timestamp(base, depth + 1)
        return (time or 0) + (get_numeric_attribute(timestamp, "timeOffset") or 0)

    def _find_definition(self, context: Element, tag: str) -> Element | None:
        """Return the `tag` element that `context` contains or refers to, or None."""
        inline = context.find(tag)
        definition = inline if inline is not None else self._find_referenced(context, f"{tag}Ref")
        if definition is not None:
            check_limit(len(list(definition.iter())), MAX_DEFINITION_TAGS, "tags in one definition")
        return definition

    def _find_referenced(self, element: Element, attribute: str) -> Element | None:
        """Return the element whose ID is in `attribute` of `element`, or None."""
        key = element.get(attribute, "").removeprefix("#")
        if key and key not in self._by_id and not key.startswith("Default"):
            raise FileError(
                f"The InkML refers to {quote_excerpt(key)}, which the file does not define."
            )
        return self._by_id.get(key)


def _parse_channels(trace_format: Element, source: Element | None) -> tuple[InkmlChannel, ...]:
    """Return the channels of `trace_format`, with the resolutions that `source` declares."""
    regular, intermittent = (
        trace_format.findall("channel"),
        trace_format.findall("intermittentChannels/channel"),
    )
    check_limit(len(regular) + len(intermittent), MAX_CHANNELS, "channels")
    path = "channelProperties/channelProperty[@name='resolution']"
    resolutions = {} if source is None else {p.get("channel"): p for p in source.iterfind(path)}
    channels = []
    for element in regular + intermittent:
        name, unit = element.get("name", ""), element.get("units")
        resolution = None
        if (resolution_property := resolutions.get(name)) is not None and (
            resolution := get_numeric_attribute(resolution_property, "value")
        ):
            unit = resolution_property.get("units", "").removeprefix("1/") or unit
        is_boolean = element.get("type") == "boolean"
        channels.append(
            InkmlChannel(
                name,
                unit,
                resolution or 1.0,
                maximum=None if is_boolean else get_numeric_attribute(element, "max"),
                default=element.get("default") == "T"
                if is_boolean
                else get_numeric_attribute(element, "default") or 0,
                sign=-1 if element.get("orientation") == "-ve" else 1,
                intermittent=element in intermittent,
            )
        )
    if not {"X", "Y"} <= {channel.name for channel in channels}:
        raise FileError("The InkML trace format has no X and Y channels.")
    return tuple(channels)
