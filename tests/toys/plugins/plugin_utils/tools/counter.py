"""A toy tool, which counts some copies of the bytes that the toy state has written on the target."""

from ..model.metrics import HIGHER, Meaning, as_rows
from ..model.records import TARGET
from .base import COUNT, Command, Requirements, Tool


class Counter(Tool):
    name = "counter"
    schema = {"type": "object", "required": ["copies"], "properties": {"copies": COUNT}}  # noqa: RUF012
    meanings = {"counted": Meaning("bytes counted", "B", HIGHER, main=True)}  # noqa: RUF012
    columns = ("copies",)

    def resolve(self, given, profile):
        return {"copies": given["copies"]}

    def seconds(self, parameters):
        return 1

    def requirements(self, parameters):
        return Requirements("local", TARGET, has_server=False)

    def client(self, parameters, hosts):
        return Command(["sh", "-c", 'cat "$@" | wc -c', "sh", *["/run/level"] * parameters["copies"]])

    def metrics(self, parameters, hosts, client, server):
        return as_rows({"counted": int(client["stdout"])}, self.meanings, "read")


TOOL = Counter()
