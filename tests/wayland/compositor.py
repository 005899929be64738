"""A mock Wayland compositor with two outputs and tablet-v2, for one client on a Unix socket.

No packaged compositor delivers tablet events headless. Opcodes come from the protocols' XML files.
"""

import socket
import struct
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from threading import RLock, Thread
from xml.etree import ElementTree

PROTOCOL_PATHS = [
    Path("/usr/share/wayland/wayland.xml"),
    Path("/usr/share/wayland-protocols/stable/xdg-shell/xdg-shell.xml"),
    Path("/usr/share/wayland-protocols/unstable/tablet/tablet-unstable-v2.xml"),
]
OUTPUT_NAMES = ("STAFF", "CUSTOMER")
OUTPUT_SIZE_PX = (1280, 800)

_GLOBALS = (  # the interface and version of each global; the outputs come first
    *[("wl_output", 4)] * len(OUTPUT_NAMES),
    ("wl_compositor", 4),
    ("wl_subcompositor", 1),
    ("wl_shm", 1),
    ("wl_seat", 5),
    ("xdg_wm_base", 2),
    ("zwp_tablet_manager_v2", 1),
)
_FIRST_SERVER_ID = 0xFF000000
_FULLSCREEN_STATE, _PEN_TOOL_TYPE, _PRESSURE_CAPABILITY = 2, 0x140, 2
_HEADER = struct.Struct("=IHH")  # object ID, opcode, message size


@dataclass
class Surface:
    xdg_surface: int = 0
    toplevel: int = 0
    title: str = ""
    buffer: int = 0
    is_configured: bool = False
    fullscreen_output: str | None = None
    output: str | None = None  # None until it is mapped


class MockCompositor:
    """Like a real compositor, it puts each window that is not full screen on `default_output`."""

    def __init__(self, socket_path, default_output):
        self.default_output = default_output
        self.surfaces = defaultdict(Surface)
        self.tablet_seat, self.move_count = None, 0
        self._interfaces = {
            interface.get("name"): interface
            for path in PROTOCOL_PATHS
            for interface in ElementTree.parse(path).iter("interface")
        }
        self._objects, self._output_ids, self._surface_ids = {1: "wl_display"}, {}, {}
        self._server_ids, self._serials = count(_FIRST_SERVER_ID), count(1)
        self._lock, self._connection = RLock(), None
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(socket_path))
        self._listener.listen()
        self._thread = Thread(target=self._serve_client, daemon=True)
        self._thread.start()

    def close(self):
        """Stop serving. The client must have exited."""
        self._listener.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self._listener.close()

    def get_mapped_surfaces(self):
        with self._lock:
            return {key: surface for key, surface in self.surfaces.items() if surface.output}

    def move_surface(self, surface_id, output):
        with self._lock:
            surface = self.surfaces[surface_id]
            if surface.output != output:
                self.send_event(surface_id, "enter", self._output_ids[output])
                if surface.output:
                    self.send_event(surface_id, "leave", self._output_ids[surface.output])
                surface.output = output
                self.move_count += 1

    def add_tablet(self, name):
        tablet = self._announce_object("zwp_tablet_v2", "tablet_added")
        self.send_event(tablet, "name", name)
        self.send_event(tablet, "done")
        return tablet

    def write_word(self, tablet, surface_id, points):
        """Draw `points` with a new tool, and then remove it, as wlroots does without a serial."""
        tool = self._announce_object("zwp_tablet_tool_v2", "tool_added")
        self.send_event(tool, "type", _PEN_TOOL_TYPE)
        self.send_event(tool, "capability", _PRESSURE_CAPABILITY)
        self.send_event(tool, "done")
        frames = [
            [("proximity_in", next(self._serials), tablet, surface_id), ("motion", *points[0])],
            [("down", next(self._serials)), ("pressure", 30_000)],
            *([("motion", *point)] for point in points[1:]),
            [("up",), ("pressure", 0)],
            [("proximity_out",)],
        ]
        for events in frames:
            for event in (*events, ("frame", 5 * next(self._serials))):
                self.send_event(tool, *event)
        self.send_event(tool, "removed")

    def send_event(self, object_id, name, *values):
        events = self._interfaces[self._objects[object_id]].findall("event")
        opcode = [event.get("name") for event in events].index(name)
        arguments = zip(events[opcode].findall("arg"), values, strict=True)
        body = b"".join(_encode_value(argument.get("type"), value) for argument, value in arguments)
        with self._lock:
            self._connection.sendall(
                _HEADER.pack(object_id, opcode, _HEADER.size + len(body)) + body
            )

    def _announce_object(self, interface, event_name):
        object_id = next(self._server_ids)
        self._objects[object_id] = interface
        self.send_event(self.tablet_seat, event_name, object_id)
        return object_id

    def _serve_client(self):
        with suppress(OSError):  # the test has closed the socket or stopped the client
            self._connection, _ = self._listener.accept()
            with self._connection, self._connection.makefile("rb") as stream:
                while header := stream.read(_HEADER.size):
                    object_id, opcode, size = _HEADER.unpack(header)
                    body = stream.read(size - _HEADER.size)
                    with self._lock:
                        self._dispatch_request(object_id, opcode, body)

    def _dispatch_request(self, object_id, opcode, body):
        interface = self._objects[object_id]
        request = self._interfaces[interface].findall("request")[opcode]
        values = self._decode_arguments(request, body)
        self._handle_request(f"{interface}.{request.get('name')}", object_id, values)
        if request.get("type") == "destructor" and object_id < _FIRST_SERVER_ID:
            self.send_event(1, "delete_id", object_id)

    def _decode_arguments(self, request, body):
        """Return the values of `request` in `body`, and register the objects that it creates."""
        values = []
        for argument in request.findall("arg"):
            kind, interface = argument.get("type"), argument.get("interface")
            kinds = ("string", "uint", kind) if kind == "new_id" and not interface else (kind,)
            for kind in filter("fd".__ne__, kinds):
                value, body = struct.unpack("=I", body[:4])[0], body[4:]
                if kind in ("string", "array"):
                    value, body = body[: max(value - 1, 0)].decode(), body[(value + 3) & ~3 :]
                elif kind == "new_id":
                    self._objects[value] = interface or values[-2]
                values.append(value)
        return values

    def _handle_request(self, name, object_id, values):
        surface_id = self._surface_ids.get(object_id, object_id)
        match name:
            case "wl_display.sync" | "wl_surface.frame":
                self.send_event(values[0], "done", 0)
                self.send_event(1, "delete_id", values[0])
            case "wl_display.get_registry":
                for index, (interface, version) in enumerate(_GLOBALS):
                    self.send_event(values[0], "global", index + 1, interface, version)
            case "wl_registry.bind":
                self._describe_global(values[0] - 1, values[-1])
            case "zwp_tablet_manager_v2.get_tablet_seat":
                self.tablet_seat = values[0]
            case "xdg_wm_base.get_xdg_surface":
                self._surface_ids[values[0]] = values[1]
                self.surfaces[values[1]] = Surface(xdg_surface=values[0])
            case "xdg_surface.get_toplevel":
                self._surface_ids[values[0]] = surface_id
                self.surfaces[surface_id].toplevel = values[0]
            case "xdg_toplevel.set_title":
                self.surfaces[surface_id].title = values[0]
            case "xdg_toplevel.set_fullscreen" | "xdg_toplevel.unset_fullscreen":
                names = {output_id: name for name, output_id in self._output_ids.items()}
                output = names.get(values[0], self.default_output) if values else None
                self.surfaces[surface_id].fullscreen_output = output
                if self.surfaces[surface_id].is_configured:
                    self._configure_surface(surface_id)
            case "xdg_toplevel.destroy":
                surface = self.surfaces.pop(surface_id)
                del self._surface_ids[object_id], self._surface_ids[surface.xdg_surface]
                if surface.output:
                    self.send_event(surface_id, "leave", self._output_ids[surface.output])
            case "wl_surface.attach":
                self.surfaces[surface_id].buffer = values[0]
            case "wl_surface.commit":
                self._commit_surface(surface_id)

    def _describe_global(self, index, object_id):
        if index < len(OUTPUT_NAMES):
            self._output_ids[OUTPUT_NAMES[index]] = object_id
            x = index * OUTPUT_SIZE_PX[0]
            self.send_event(object_id, "geometry", x, 0, 340, 210, 0, "Mock", "Output", 0)
            self.send_event(object_id, "mode", 1, *OUTPUT_SIZE_PX, 60_000)
            self.send_event(object_id, "name", OUTPUT_NAMES[index])
            self.send_event(object_id, "done")
        elif self._objects[object_id] == "wl_shm":
            for pixel_format in (0, 1):
                self.send_event(object_id, "format", pixel_format)

    def _configure_surface(self, surface_id):
        surface = self.surfaces[surface_id]
        if surface.fullscreen_output:
            state = (*OUTPUT_SIZE_PX, struct.pack("=I", _FULLSCREEN_STATE))
        else:
            state = (0, 0, b"")
        self.send_event(surface.toplevel, "configure", *state)
        self.send_event(surface.xdg_surface, "configure", next(self._serials))
        surface.is_configured = True

    def _commit_surface(self, surface_id):
        surface = self.surfaces[surface_id]
        if surface.toplevel and not surface.is_configured:
            self._configure_surface(surface_id)
        elif surface.buffer:
            self.send_event(surface.buffer, "release")
            surface.buffer = 0
            if surface.toplevel:
                self.move_surface(surface_id, surface.fullscreen_output or self.default_output)


def _encode_value(kind, value):
    if kind in ("string", "array"):
        content = value.encode() + b"\0" if kind == "string" else value
        return struct.pack("=I", len(content)) + content + bytes(-len(content) % 4)
    return struct.pack("=I", round(value * 256) if kind == "fixed" else value)
