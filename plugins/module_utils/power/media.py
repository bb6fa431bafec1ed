"""The ways in which the writer makes a record durable. Each `write` returns once the record is acknowledged.

The libraries are loaded from the very files that fio and librpmem's driver are linked with.
"""

import ctypes
import mmap
import os
import re
import struct
import subprocess
from ctypes import byref, c_int, c_size_t, c_void_p
from typing import Any, Dict, List

Options = Dict[str, Any]


def library_of(program: str, name: str) -> ctypes.CDLL:
    listing = subprocess.check_output([program], env={**os.environ, "LD_TRACE_LOADED_OBJECTS": "1"}).decode()
    found = re.search(rf"{name}\.so\S* => (/.*) \(0x", listing)
    if not found:
        raise OSError(f"{program} is not linked with a shared {name}.")
    return ctypes.CDLL(found.group(1))


def address_of(memory: mmap.mmap) -> c_void_p:
    return c_void_p(ctypes.addressof(ctypes.c_char.from_buffer(memory)))


class File:
    """A direct write to a block device or a file, with or without a flush."""

    def __init__(self, options: Options) -> None:
        self.file, self.flushes = os.open(options["path"], os.O_WRONLY | os.O_DIRECT), options["flushed"]
        self.buffer = mmap.mmap(-1, options["bs"])

    def write(self, offset: int, data: bytes) -> None:
        self.buffer[:] = data
        if os.pwrite(self.file, self.buffer, offset) != len(data):
            raise OSError("A write was cut short.")
        if self.flushes:
            os.fdatasync(self.file)


class Librpmem:
    RELAXED = 1

    def __init__(self, options: Options) -> None:
        self.library, size = library_of(options["program"], "librpmem"), options["offset"] + options["size"]
        self.library.rpmem_create.restype, self.library.rpmem_errormsg.restype = c_void_p, ctypes.c_char_p
        self.copy = mmap.mmap(-1, size)
        place = (options["target"].encode(), options["poolset"].encode(), address_of(self.copy), c_size_t(size))
        self.pool = c_void_p(self.library.rpmem_create(*place, byref(ctypes.c_uint(1)), None))
        if not self.pool:
            raise OSError(f"rpmem_create: {self.library.rpmem_errormsg().decode()}")

    def write(self, offset: int, data: bytes) -> None:
        self.copy[offset : offset + len(data)] = data
        if self.library.rpmem_persist(self.pool, c_size_t(offset), c_size_t(len(data)), 0, self.RELAXED):
            raise OSError(f"rpmem_persist: {self.library.rpmem_errormsg().decode()}")


class PrivateData(ctypes.Structure):
    _fields_ = (("start", c_void_p), ("length", ctypes.c_uint8))


class Librpma:
    """A client of fio's librpma servers. It makes the calls that fio's own client makes with sync=1."""

    # From librpma.h and verbs.h.
    REMOTE, ESTABLISHED, NO_COMPLETION, PERSISTENT = 1, 0, -100005, 0
    ON_ERROR, ALWAYS, SOURCE_AND_MESSAGES, RECEIVED = 1, 3, 1 << 2 | 1 << 6 | 1 << 7, 128
    COMPLETION = struct.Struct("=8xii32x")
    # What fio's server says of its memory, before librpma's descriptor of it.
    WORKSPACE = struct.Struct("=2xBB")
    # GPSPM's request and response, which are Protocol Buffers of three fixed64 fields and of one.
    REQUEST, RESPONSE, MESSAGE_BYTES = struct.Struct("<BQBQBQ"), struct.Struct("<BQ"), 512

    def __init__(self, options: Options) -> None:
        self.library, self.size = library_of(options["program"], "librpma"), options["bs"]
        if not hasattr(self.library, "rpma_cq_get_wc"):
            raise OSError("The writer needs librpma 0.11.0 or later. Choose one with fio_librpma_source.")
        self.library.rpma_err_2str.restype = ctypes.c_char_p
        self.flush = self._ask_the_server if options["gpspm"] else self._flush_by_the_nic
        address, event, said = options["address"].encode(), c_int(), PrivateData()
        peer = self._make("peer_new", self._make("utils_get_ibv_context", address, self.REMOTE))
        request = self._make("conn_req_new", peer, address, str(options["port"]).encode(), None)
        self.connection = self._make("conn_req_connect", byref(request), None)
        self._call("conn_next_event", self.connection, byref(event))
        if event.value != self.ESTABLISHED:
            raise OSError("The server did not accept the connection.")
        self._call("conn_get_private_data", self.connection, byref(said))
        is_direct, length = self.WORKSPACE.unpack(ctypes.string_at(said.start, self.WORKSPACE.size))
        descriptor = c_void_p(said.start + self.WORKSPACE.size)
        self.remote = self._make("mr_remote_from_descriptor", descriptor, c_size_t(length))
        settings = self._make("peer_cfg_new")
        self._call("peer_cfg_set_direct_write_to_pmem", settings, is_direct)
        self._call("conn_apply_remote_peer_cfg", self.connection, settings)
        self.queue, self.buffer = self._make("conn_get_cq", self.connection), mmap.mmap(-1, self.size + mmap.PAGESIZE)
        whole = (address_of(self.buffer), c_size_t(len(self.buffer)))
        self.local = self._make("mr_reg", peer, *whole, self.SOURCE_AND_MESSAGES)

    def _call(self, name: str, *arguments: Any) -> bool:
        """Returns False if there was no completion to be had."""
        status = getattr(self.library, f"rpma_{name}")(*arguments)
        if status not in (0, self.NO_COMPLETION):
            raise OSError(f"rpma_{name}: {self.library.rpma_err_2str(status).decode()}")
        return not status

    def _make(self, name: str, *arguments: Any) -> c_void_p:
        made = c_void_p()
        self._call(name, *arguments, byref(made))
        return made

    def _completed(self) -> int:
        """Returns the operation. It sleeps meanwhile, so that several writers can share the CPUs."""
        completion = ctypes.create_string_buffer(self.COMPLETION.size)
        while not self._call("cq_get_wc", self.queue, 1, completion, None):
            self._call("cq_wait", self.queue)
        status, operation = self.COMPLETION.unpack(completion.raw)
        if status:
            raise OSError(f"An RDMA operation failed with the status {status}.")
        return int(operation)

    def _flush_by_the_nic(self, offset: int) -> None:
        place = (self.remote, c_size_t(offset), c_size_t(self.size))
        self._call("flush", self.connection, *place, self.PERSISTENT, self.ALWAYS, None)
        self._completed()

    def _ask_the_server(self, offset: int) -> None:
        sent, received = self.size, self.size + self.MESSAGE_BYTES
        self.REQUEST.pack_into(self.buffer, sent, 0x09, offset, 0x11, self.size, 0x19, offset)
        self._call("recv", self.connection, self.local, c_size_t(received), c_size_t(self.MESSAGE_BYTES), None)
        self._call("send", self.connection, self.local, c_size_t(sent), c_size_t(self.REQUEST.size), self.ALWAYS, None)
        done: List[int] = [self._completed(), self._completed()]
        if self.RECEIVED not in done or self.RESPONSE.unpack_from(self.buffer, received) != (0x09, offset):
            raise OSError("The server did not confirm the flush that it was asked for.")

    def write(self, offset: int, data: bytes) -> None:
        self.buffer[: self.size] = data
        places = (self.remote, c_size_t(offset), self.local, c_size_t(0))
        self._call("write", self.connection, *places, c_size_t(self.size), self.ON_ERROR, None)
        self.flush(offset)


MEDIA: Dict[str, Any] = {"file": File, "librpmem": Librpmem, "librpma": Librpma}
