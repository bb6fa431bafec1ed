"""A toy tool, which counts some copies of the bytes that the toy state has written on the target."""

from ..tool import HIGHER, LOCAL, Command, Meaning, Needs, Readout, Tool, schema_of


class Counter(Tool):
    name = "counter"
    schema = schema_of("copies", copies={"type": "integer", "minimum": 1})
    meanings = {"counted": Meaning("bytes counted", "B", HIGHER, main=True)}  # noqa: RUF012
    columns = ("copies",)

    def resolve(self, given, profile):
        return {"copies": given["copies"]}

    def needs(self, parameters):
        return Needs(seconds=1, transport=LOCAL, client="target", has_server=False)

    def client(self, parameters, flow):
        return Command(["sh", "-c", 'cat "$@" | wc -c', "sh", *["/run/level"] * parameters["copies"]])

    def read(self, parameters, flow, client, server):
        return Readout(self.rows({"counted": int(client["stdout"])}, "read"))


TOOL = Counter()
