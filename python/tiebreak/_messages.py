"""JSON over sockets that keep the boundaries of messages."""

from __future__ import annotations

import json
import os
import select
import socket
from typing import Any

MAX_MESSAGE = 32768
MOST_DESCRIPTORS = 5

_encode = json.JSONEncoder(ensure_ascii=False).encode


def adopt(descriptor: int) -> socket.socket:
    """Whatever default timeout the test has set."""
    os.set_inheritable(descriptor, False)
    adopted = socket.socket(fileno=descriptor)
    adopted.setblocking(True)
    return adopted


def socket_pair() -> list[socket.socket]:
    return [adopt(end.detach()) for end in socket.socketpair(type=socket.SOCK_SEQPACKET)]


def readable(sockets: list[socket.socket], seconds: float | None = None) -> list[socket.socket]:
    poll = select.poll()
    for each in sockets:
        poll.register(each, select.POLLIN)
    ready = dict(poll.poll(seconds and 1000 * seconds))
    return [each for each in sockets if each.fileno() in ready]


def send(channel: socket.socket, message: object) -> None:
    channel.send(_encode(message).encode(errors="replace"))


def receive(channel: socket.socket) -> Any:
    """None once the other end has gone."""
    try:
        return json.loads(channel.recv(MAX_MESSAGE).decode() or "null")
    except ConnectionResetError:
        return None


def receive_with_descriptors(channel: socket.socket) -> tuple[Any, list[int]]:
    text, descriptors, _, _ = socket.recv_fds(channel, MAX_MESSAGE, MOST_DESCRIPTORS)
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    return json.loads(text or "null"), descriptors
