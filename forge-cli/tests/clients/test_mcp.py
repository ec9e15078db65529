"""`forge mcp`, driven by the official Python client."""

import json
import os
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from mcp import ClientSession, MCPError, StdioServerParameters, stdio_client

FORGE = os.environ["FORGE"]
NEXT = "fn next(x: u8) -> u8 req x < 255 ens result == x + 1 fx pure { ?0 }"


@asynccontextmanager
async def serving(package: Path) -> AsyncIterator[ClientSession]:
    server = StdioServerParameters(command=FORGE, args=["mcp", str(package), "--no-cache"], env=dict(os.environ))
    async with stdio_client(server) as (reader, writer), ClientSession(reader, writer) as session:
        await session.initialize()
        yield session


async def call(session: ClientSession, tool: str, **arguments: object) -> dict:
    result = await session.call_tool(tool, arguments)
    assert result.is_error == ("error" in result.structured_content)
    assert result.content[0].text and "\x1b" not in result.content[0].text
    return result.structured_content


async def test_an_agent_goes_from_a_contract_to_a_binary(package: Path) -> None:
    main = package / "src/main.th"
    main.write_text("// é😀\n")
    async with serving(package) as session:
        tools = {tool.name: tool for tool in (await session.list_tools()).tools}
        assert set(tools) == set("skill check goal fill edit insert_after remove repair battery audit build".split())
        assert tools["fill"].input_schema["required"] == ["address", "code"]
        assert "## Effects" in (await call(session, "skill"))["text"]

        goal = await call(session, "insert_after", address="src/main.th", code=NEXT)
        assert goal["holes"][0]["want"][0]["text"] == "result == x + 1"
        assert not (await call(session, "build"))["passed"]

        tried = await call(session, "fill", address="next.?0", code="x + 2", dry_run=True)
        assert tried["findings"][0]["witness"]["origin"] == "input" and "?0" in main.read_text()
        assert (await call(session, "fill", address="next.?0", code="x + 1", expect=goal["hash"]))["level"] == "L3"
        stale = await call(session, "edit", address="next.req", code="true", expect=goal["hash"])
        assert "  x + 1" in stale["error"]["source"]

        await call(session, "insert_after", address="next", code="const UNUSED: u8 = 1;")
        assert (await call(session, "remove", address="UNUSED"))["passed"]
        assert (await call(session, "repair"))["items"] == []
        from_the_shell = subprocess.run([FORGE, "goal", package, "next", "--json", "--no-cache"], capture_output=True)
        costless = {"solver_time_ms": 0}
        assert await call(session, "goal", item="next") | costless == json.loads(from_the_shell.stdout) | costless
        assert (await call(session, "check"))["stats"]["solver_queries"] == 0
        assert (await call(session, "battery", items=["next"]))["items"][0]["contract_quality"]["survivors"] == []
        assert (await call(session, "audit", kind="library"))["level"] == "L3"
        artifact = (await call(session, "build"))["artifact"]
        assert subprocess.run([artifact, "41"], capture_output=True).stdout == b"42\n"

        main.write_text(main.read_text().replace("  x + 1", "  x"))
        assert not (await call(session, "check"))["passed"]


async def test_bad_calls_are_refused_and_nothing_outside_is_written(package: Path, tmp_path: Path) -> None:
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "next.th").write_text(NEXT.replace("?0", "x + 1"))
    (package / "src/next.th").symlink_to(outside / "next.th")
    (package / "target").symlink_to(outside)
    async with serving(package) as session:
        for tool, arguments, cause in [
            ("goal", {}, "missing field `item`"),
            ("goal", {"item": 7}, "expected a string"),
            ("check", {"path": str(outside)}, "unknown field `path`"),
            ("goal", {"item": "nxet"}, "the nearest are `next`"),
            ("insert_after", {"address": "../outside/next.th", "code": "const C: u8 = 1;"}, "there is no file"),
            ("edit", {"address": "next.req", "code": "x < 9"}, "outside the package"),
            ("build", {}, "outside the package"),
        ]:
            assert cause in (await call(session, tool, **arguments))["error"]["message"]
        with pytest.raises(MCPError, match="no tool"):
            await session.call_tool("solve", {})
        assert (await call(session, "check"))["passed"]
    assert [file.read_text() for file in outside.iterdir()] == [NEXT.replace("?0", "x + 1")]
