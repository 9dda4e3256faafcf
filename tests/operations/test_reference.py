"""`/openapi.json` and `/docs`."""

import re

from jsonschema import Draft202012Validator

from parley_bots.classic import linear, thirds


async def test_real_replies_fit_their_schemas(live):
    await live.play_out({"ada": linear, "bob": thirds}, matches_per_pair=2)
    document = await live.get("/openapi.json")
    for template, identifier in [
        ("/api/tournaments", ""),
        ("/api/tournaments/{id}", "t"),
        ("/api/tournaments/{id}/matches", "t"),
        ("/api/matches/{id}", "t.0"),
    ]:
        reply = document["paths"][template]["get"]["responses"]["200"]["content"]["application/json"]
        validator = Draft202012Validator({**reply["schema"], "components": document["components"]})
        validator.validate(await live.get(template.format(id=identifier)))
        assert not validator.is_valid({})


async def test_the_document_says_what_needs_the_host_token(live):
    document = await live.get("/openapi.json")
    operations = [
        (method, path, each)
        for path, methods in document["paths"].items()
        for method, each in methods.items()
    ]
    assert len({each["operationId"] for _, _, each in operations}) == len(operations)
    guarded = [(method, path) for method, path, each in operations if "security" in each]
    assert ("post", "/api/tournaments") in guarded and ("get", "/api/tournaments") not in guarded
    for method, path in guarded:
        assert (await live.http.request(method, re.sub(r"\{\w+\}", "t", path))).status_code == 401


async def test_the_page_is_whole_and_fetches_nothing(live):
    page, document = (await live.http.get("/docs")).text, await live.get("/openapi.json")
    assert all(f" {path}</code>" in page for path in document["paths"])
    assert "The most matches in play at once." in page
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r'id="([^"]+)"', page))
    assert not re.search(r"<script|src=|href=\"(https?:)?//|@import", page)
