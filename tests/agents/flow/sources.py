from agents import flow

TYPES = """
use team "field-crew" as crew
use team "office" as office
type Note { title: text  tag?: text  file: path  count: number  wait: duration  done: bool
            by: member<crew>  parts: Part[1..3]  spare?: Part }
type Part { mpn: text  maker?: text  pins: Pin[] }
type Pin  { no: number }
"""


def compiled(body):
    return flow.compile(f"workflow w {{\n{body}\n}}")


def staged(returns, statements, types=""):
    """A stage in which `n` is a `Note`."""
    first = 'let n = agent(a) { task "t" expect Note }'
    return compiled(f"{TYPES} {types}\nstage s -> {returns} {{\n{first}\n{statements}\n}}\nreturn s")


def errors(program):
    return [found.code for found in program.diagnostics if found.severity == "error"]
