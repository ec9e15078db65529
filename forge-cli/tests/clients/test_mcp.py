"""`forge mcp`, driven by the official Python client."""

import asyncio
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
FERMAT = "lemma cubes(x: nat, y: nat, z: nat) req x > 0 && y > 0 ens x * x * x + y * y * y != z * z * z {}\n"
COUNT = "// Slowly.\nfn count(n: u8) -> u8 req true ens result == n fx pure { ?0 }"
LOOP = "let mut i: u8 = 0; while i < n { i = i + 1; } i"
ECHO = """fn main(input: &mut Reader, out: &mut Writer) -> ()
  req true
  ens written(final(out)) == written(old(out)).concat(unread(old(input)))
  fx  alloc
{ let all = std::read_all(input); out.write(&all); }"""


@asynccontextmanager
async def serving(package: Path, *flags: str) -> AsyncIterator[ClientSession]:
    server = StdioServerParameters(command=FORGE, args=["mcp", "--no-cache", *flags], cwd=package, env=dict(os.environ))
    async with stdio_client(server) as (reader, writer), ClientSession(reader, writer) as session:
        await session.initialize()
        yield session


async def call(session: ClientSession, tool: str, **arguments: object) -> dict:
    result = await session.call_tool(tool, arguments | {"json": True})
    assert result.is_error == ("error" in result.structured_content)
    assert result.content[0].text and "\x1b" not in result.content[0].text
    return result.structured_content


async def read(session: ClientSession, tool: str, **arguments: object) -> str:
    result = await session.call_tool(tool, arguments)
    assert result.structured_content is None and (tool == "skill" or len(result.content[0].text) < 6000)
    return result.content[0].text


@pytest.mark.skipif("LONG_TESTS" not in os.environ, reason="it is slow")
async def test_an_agent_starts_in_an_empty_folder_and_runs_a_program(tmp_path: Path) -> None:
    async with serving(tmp_path) as session:
        assert "call `new`" in await read(session, "check")
        assert "sort" in (await read(session, "doc", package="std")).split()
        assert "ens" in await read(session, "doc", package="std", item="sort")
        assert "src/main.th" in await read(session, "new", name="demo")
        assert "already" in await read(session, "new", name="demo")
        await read(session, "insert_after", address="src/main.th", code=COUNT)
        assert "`forge repair`" in await read(session, "fill", address="count.?0", code=LOOP)
        assert "proved `count`" in await read(session, "repair")
        assert "the package passes" in await read(session, "insert_after", address="count", code=ECHO)
        assert "fn count(n: u8) -> u8  // Slowly." in await read(session, "items", matching="slow")
        assert "// Slowly.\nfn count" in await read(session, "read", items=["count"])
        assert await read(session, "run", entry="count", arguments=["7"]) == "exit code 0\nstdout:\n7\n"
        assert "`more` gives" in await read(session, "run", stdin="1 2 3\n" * 400)
        assert "1 2 3" in await read(session, "more")
        assert "1 passed" in await read(session, "test", items=["count"])
        assert "added `count`" in await read(session, "diff")
        weaker = await read(session, "edit", address="count.req", code="n <= 1")
        assert "weakens" in weaker and "n = 2" in weaker and len(weaker) < 600
        await read(session, "edit", address="count.fx", code='read("/etc")')
        assert "--allow-effects" in await read(session, "test", items=["count"])
        assert "--allow-effects" in await read(session, "run", entry="count", arguments=["1"])


async def test_no_answer_grows_with_the_package(package: Path) -> None:
    users = (f"fn f{n}(x: u8) -> u8 req true ens result == same(x) fx pure {{ x }}\n" for n in range(1000))
    (package / "src/main.th").write_text("spec fn same(x: u8) -> u8 { xx }\n" + "".join(users))
    async with serving(package) as session:
        answer = await read(session, "check")
        assert "it blocks 1000 items" in answer and len(answer) < 600
        for tool in ["items", "audit", "doc"]:
            await read(session, tool)
        for tool in ["battery", "build", "run", "diff", "repair", "test"]:
            assert len(await read(session, tool)) < 1000, tool
        assert len(await read(session, "edit", address="same.body", code="xxx")) < 600


async def test_a_call_tells_its_progress_and_ends_when_cancelled(package: Path) -> None:
    (package / "src/main.th").write_text(FERMAT + NEXT)
    async with serving(package, "--budget", "100000") as session, asyncio.timeout(120):
        messages: asyncio.Queue[str | None] = asyncio.Queue()
        endless = asyncio.create_task(
            session.call_tool("check", {}, progress_callback=lambda _, __, it: messages.put(it))
        )
        while await messages.get() != "working on cubes":
            pass
        endless.cancel()
        assert "hole next.?0" in await read(session, "goal", item="next")


async def test_an_agent_goes_from_a_contract_to_a_binary(package: Path) -> None:
    main = package / "src/main.th"
    main.write_text("// é😀\n")
    async with serving(package) as session:
        tools = {tool.name: tool for tool in (await session.list_tools()).tools}
        assert all("properties" in tool.input_schema for tool in tools.values())
        assert {name for name, it in tools.items() if it.annotations.open_world_hint} == {"build", "run", "test"}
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
        assert subprocess.run([package / artifact, "41"], capture_output=True).stdout == b"42\n"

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
