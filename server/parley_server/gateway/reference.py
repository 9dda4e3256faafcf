"""`/docs`: the OpenAPI document as one page, with no script and nothing to fetch."""

import json
import re
from html import escape

from parley_server.gateway.openapi import Json

_BOUNDS = {
    "minimum": "at least {:,}",
    "exclusiveMinimum": "over {:,}",
    "maximum": "at most {:,}",
    "maxLength": "up to {:,} characters",
    "maxItems": "up to {:,} items",
}
_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
a { color: LinkText }
code { font: 0.9em ui-monospace, monospace; overflow-wrap: anywhere }
h2 { margin-top: 2.5rem; text-transform: capitalize }
section { border-top: 1px solid #8885; padding-bottom: 1rem }
section:target { background: #8881 }
h3 { margin: 1rem 0 0.25rem; font-size: 1.05rem }
p { margin: 0.25rem 0 }
small { font-weight: normal; opacity: 0.75 }
table { border-collapse: collapse; width: 100%; table-layout: fixed; margin: 0.5rem 0 }
th, td { text-align: left; vertical-align: top; padding: 0.2rem 1rem 0.2rem 0; overflow-wrap: anywhere }
th { width: 26%; font-weight: normal }
td:last-child { width: 42% }
"""


def reference_page(document: Json) -> str:
    groups: dict[str, list[str]] = {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            groups.setdefault(operation["tags"][0], []).append(_operation(method.upper(), path, operation))
    groups = dict(sorted(groups.items(), key=lambda group: -len(group[1])))
    groups["types"] = [_named_type(*each) for each in sorted(document["components"]["schemas"].items())]
    contents = " · ".join(f'<a href="#{group}">{group}</a>' for group in groups)
    sections = "".join(f'<h2 id="{group}">{group}</h2>{"".join(parts)}' for group, parts in groups.items())
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>Parley API</title>'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">'
        f"<style>{_STYLE}</style><main><h1>Parley API <small>{document['info']['version']}</small></h1>"
        f"<p>{_prose(document['info']['description'])} Routes marked “host” take "
        "<code>Authorization: Bearer HOST_TOKEN</code>.</p>"
        f'<nav><p><a href="/">Home</a> · <a href="/openapi.json">openapi.json</a> · {contents}</p></nav>'
        f"{sections}</main></html>"
    )


def _operation(method: str, path: str, operation: Json) -> str:
    status, reply = next(iter(operation["responses"].items()))
    body = operation.get("requestBody")
    query = [each for each in operation["parameters"] if each["in"] == "query"]
    return (
        f'<section id="{operation["operationId"]}"><h3><code>{method} {escape(path)}</code>'
        f"{' <small>host</small>' if 'security' in operation else ''}</h3>"
        f"<p>{_prose(operation['summary'])} {_prose(operation['description'])}</p>"
        + _table([_row(f"?{each['name']}", each["schema"], each["required"]) for each in query])
        + (f"<p>Body: {_payload(body)}</p>" if body else "")
        + f"<p>Reply ({status}): {_payload(reply)}</p></section>"
    )


def _payload(message: Json) -> str:
    as_json = message["content"].get("application/json")
    return _type(as_json["schema"]) if as_json else "a file"


def _named_type(name: str, schema: Json) -> str:
    required = schema.get("required", ())
    rows = [_row(field, each, field in required) for field, each in schema.get("properties", {}).items()]
    return (
        f'<section id="{escape(name)}"><h3>{escape(name)}</h3><p>{_prose(schema.get("description", ""))}</p>'
        f"{_table(rows) or _type(schema)}</section>"
    )


def _table(rows: list[str]) -> str:
    return f"<table>{''.join(rows)}</table>" if rows else ""


def _row(name: str, schema: Json, required: bool) -> str:
    notes = _prose(schema.get("description", ""))
    if schema.get("default") not in (None, "", [], {}):
        notes += f" Default: <code>{escape(json.dumps(schema['default']))}</code>."
    label = f"<code>{escape(name)}</code>{'' if required else ' <small>optional</small>'}"
    return f'<tr><th scope="row">{label}</th><td>{_type(schema)}</td><td>{notes}</td></tr>'


def _type(schema: Json) -> str:
    if "$ref" in schema:
        name = escape(schema["$ref"].rpartition("/")[2])
        return f'<a href="#{name}">{name}</a>'
    if "anyOf" in schema:
        return " or ".join(map(_type, schema["anyOf"]))
    if "enum" in schema:
        return " or ".join(f"<code>{escape(json.dumps(each))}</code>" for each in schema["enum"])
    if "prefixItems" in schema:
        return f"[{', '.join(map(_type, schema['prefixItems']))}]"
    kind = schema.get("type", "anything")
    if schema.get("items"):
        kind = f"list of {_type(schema['items'])}"
    elif schema.get("additionalProperties"):
        kind = f"map to {_type(schema['additionalProperties'])}"
    bounds = ", ".join(wording.format(schema[key]) for key, wording in _BOUNDS.items() if key in schema)
    return f"{kind} <small>({bounds})</small>" if bounds else str(kind)


def _prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))
