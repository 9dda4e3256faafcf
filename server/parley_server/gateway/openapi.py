"""The OpenAPI document, read off the endpoints' annotations and docstrings."""

import inspect
import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from typing import Any

import msgspec
from msgspec.inspect import StructType, multi_type_info
from starlette.responses import Response

from parley_protocol.errors import Problem
from parley_protocol.schema import field_docs
from parley_server.gateway.routing import Endpoint

Json = dict[str, Any]

_PATH_PARAMETER = re.compile(r"\{(\w+)(?::\w+)?\}")
_ABOUT = (
    "Bots play over the WebSocket `/play` and spectators watch over `/watch`; all the rest is here. "
    "An error is a 4xx, or a 503 while the server can't go on, with a `code` and a `message`."
)


def openapi(endpoints: Iterable[Endpoint]) -> Json:
    listed = [each for each in endpoints if each.path.startswith("/api/")]
    types = [Problem, *(kind for each in listed for kind in _json_types(each).values())]
    schemas, components = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    _describe_fields(components, types)
    schema_of = dict(zip(types, schemas, strict=True))
    paths: Json = {}
    for endpoint in listed:
        own = {part: schema_of[kind] for part, kind in _json_types(endpoint).items()}
        operations = paths.setdefault(_PATH_PARAMETER.sub(r"{\1}", endpoint.path), {})
        operations[endpoint.method.lower()] = _operation(endpoint, own, components, schema_of[Problem])
    return {
        "openapi": "3.1.0",
        "info": {"title": "Parley", "version": version("parley-arena"), "description": _ABOUT},
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"hostToken": {"type": "http", "scheme": "bearer"}},
        },
    }


def resolve(schema: Json, components: Json) -> Json:
    resolved: Json = components[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    return resolved


def _json_types(endpoint: Endpoint) -> dict[str, Any]:
    """Of the query, the body and the reply, unless that is a file."""
    parts = {part: endpoint.types.get(part, bytes) for part in ("query", "body", "return")}
    return {part: kind for part, kind in parts.items() if kind not in (bytes, Response)}


def _operation(endpoint: Endpoint, schemas: Json, components: Json, problem: Json) -> Json:
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in _PATH_PARAMETER.findall(endpoint.path)
    ]
    if "query" in schemas:
        query = resolve(schemas["query"], components)
        parameters += [
            {"name": name, "in": "query", "required": name in query["required"], "schema": schema}
            for name, schema in query["properties"].items()
        ]
    module = endpoint.handler.__module__.removesuffix(".routes").rpartition(".")[2]
    summary, _, description = (inspect.getdoc(endpoint.handler) or "").partition("\n\n")
    operation = {
        "operationId": "_".join([endpoint.method.lower(), *re.findall(r"[a-z]+", endpoint.path)[1:]]),
        "tags": [module],
        "summary": " ".join(summary.split()),
        "description": description,
        "parameters": parameters,
        "responses": {
            str(endpoint.status): {"description": "Done", "content": _content(schemas.get("return"))},
            "default": {"description": "Refused", "content": _content(problem)},
        },
    }
    if "body" in endpoint.types:
        operation["requestBody"] = {"content": _content(schemas.get("body"))}
    if endpoint.host_only:
        operation["security"] = [{"hostToken": []}]
    return operation


def _content(schema: Json | None) -> Json:
    return {"*/*": {}} if schema is None else {"application/json": {"schema": schema}}


def _describe_fields(components: Json, types: Sequence[Any]) -> None:
    """msgspec sees a class's docstring, but not the one under each of its fields."""
    for struct in _structs(multi_type_info(types), set()):
        properties = components.get(struct.cls.__name__, {}).get("properties", {})
        docs = {name: doc for base in reversed(struct.cls.__mro__) for name, doc in field_docs(base)}
        for field in struct.fields:
            if field.name in docs and field.encode_name in properties:
                properties[field.encode_name]["description"] = docs[field.name]


def _structs(node: Any, seen: set[type]) -> Iterator[StructType]:
    if isinstance(node, StructType):
        if node.cls in seen:
            return
        seen.add(node.cls)
        yield node
    if isinstance(node, msgspec.Struct):
        node = msgspec.structs.astuple(node)
    if isinstance(node, tuple):
        for child in node:
            yield from _structs(child, seen)
