"""`forge lsp`, driven by pytest-lsp with the capabilities of Visual Studio Code."""

import asyncio
import os
import re
import shutil
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
import pytest_lsp
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

MAIN = """\
// Größe 😀
fn label(x: u8) -> u8
  req true
  ens result == x + 2
  fx  alloc
{
  let text = "é😀😀"; let y = next(x); y + 1
}
"""

NEXT = """\
fn next(x: u8) -> u8
  req x < 255
  ens result == x + 1
  fx  pure
{
  x + 1
}
"""

FERMAT = "lemma cubes(x: nat, y: nat, z: nat) req x > 0 && y > 0 ens x * x * x + y * y * y != z * z * z {}\n"

SUM = """\
// Adds the first numbers up.
fn sum(n: u8) -> u8
  req n <= 9
  ens result == 2 * n
  fx  pure
{
  let mut total: u8 = 0;
  for i in 0..n
    inv total == 2 * i
  {
    let step: u8 = if i < 3 { 2 } else { 1 };
    total = total + step;
  }
  total
}
"""

PATIENCE = 120
REPAIR_CASES = sorted((Path(__file__).parents[3] / "test-data/repair").glob("*.th"))


@pytest_lsp.fixture(
    config=ClientServerConfig(server_command=[os.environ["FORGE"], "lsp", "--no-cache", "--budget", "100000", "-j2"])
)
async def client(lsp_client: LanguageClient, package: Path) -> AsyncIterator[None]:
    unopened = package.parent / "unopened"
    shutil.copytree(package, unopened)
    (unopened / "src/a.th").write_text("const C: u8 = true;")
    for refresh in (lsp.WORKSPACE_CODE_LENS_REFRESH, lsp.WORKSPACE_INLAY_HINT_REFRESH):
        lsp_client.feature(refresh)(lambda *_: None)
    folders = [lsp.WorkspaceFolder(package.parent.as_uri(), "all")]
    await lsp_client.initialize_session(
        lsp.InitializeParams(client_capabilities("visual-studio-code"), workspace_folders=folders)
    )
    yield
    await lsp_client.shutdown_session()


async def eventually(holds: Callable[[], object]) -> None:
    async with asyncio.timeout(PATIENCE):
        while not holds():
            await asyncio.sleep(0.01)


def units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


@dataclass
class Document:
    client: LanguageClient
    uri: str
    text: str
    version: int = 1

    @classmethod
    def open(cls, client: LanguageClient, uri: str, text: str) -> "Document":
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "thermite", 1, text)))
        return cls(client, uri, text)

    @property
    def id(self) -> lsp.TextDocumentIdentifier:
        return lsp.TextDocumentIdentifier(self.uri)

    def range(self, words: str) -> lsp.Range:
        before = self.text[: self.text.rindex(words)].split("\n")
        line, start = len(before) - 1, units(before[-1])
        return lsp.Range(lsp.Position(line, start), lsp.Position(line, start + units(words)))

    def at(self, words: str) -> lsp.Position:
        return self.range(words).start

    def offset(self, position: lsp.Position) -> int:
        lines = self.text.split("\n")
        head = lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
        return sum(len(line) + 1 for line in lines[: position.line]) + len(head)

    def apply(self, edits: list[lsp.TextEdit]) -> None:
        for edit in sorted(edits, key=lambda edit: self.offset(edit.range.start), reverse=True):
            start, end = self.offset(edit.range.start), self.offset(edit.range.end)
            self.text, self.version = self.text[:start] + edit.new_text + self.text[end:], self.version + 1
            change = lsp.TextDocumentContentChangePartial(edit.range, edit.new_text)
            name = lsp.VersionedTextDocumentIdentifier(self.version, self.uri)
            self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(name, [change]))

    def type(self, old: str, new: str) -> None:
        self.apply([lsp.TextEdit(self.range(old), new)])

    async def shows(self, *kinds: str) -> list[lsp.Diagnostic]:
        await eventually(lambda: [it.code for it in self.client.diagnostics.get(self.uri, [None]) if it] == list(kinds))
        return list(self.client.diagnostics[self.uri])

    async def lenses(self) -> list[str]:
        async with asyncio.timeout(PATIENCE):
            while True:
                lenses = await self.client.text_document_code_lens_async(lsp.CodeLensParams(self.id))
                titles = [lens.command.title for lens in lenses]
                if not any("check" in title for title in titles):
                    return titles

    async def ask(self, method: str, **params: object) -> Any:  # noqa: ANN401
        return await self.client.protocol.send_request_async(method, {"textDocument": {"uri": self.uri}, **params})

    async def actions(self, words: str, only: list[str] | None = None) -> list[lsp.CodeAction]:
        params = lsp.CodeActionParams(self.id, self.range(words), lsp.CodeActionContext([], only))
        return list(await self.client.text_document_code_action_async(params))

    async def hover(self, words: str) -> str:
        return (await self.client.text_document_hover_async(lsp.HoverParams(self.id, self.at(words)))).contents.value


@pytest.fixture
def main(client: LanguageClient, package: Path) -> Document:
    (package / "src/next.th").write_text(NEXT)
    return Document.open(client, (package / "src/main.th").as_uri(), MAIN)


async def test_a_failure_is_shown_with_its_witness_and_mended_by_actions(main: Document) -> None:
    client = main.client
    call, addition = await main.shows("requires", "overflow")
    assert (call.range, addition.range) == (main.range("next(x)"), main.range("y + 1"))
    assert "x = 255" in call.message
    assert await main.lenses() == ["failed · requires, overflow"]

    whole = lsp.Range(lsp.Position(0, 0), lsp.Position(99, 0))
    hint, *_ = await client.text_document_inlay_hint_async(lsp.InlayHintParams(main.id, whole))
    assert (hint.label, hint.position) == ("fails for x = 255", main.range("y + 1").end)

    params = lsp.CodeActionParams(main.id, call.range, lsp.CodeActionContext([call]))
    action = (await client.text_document_code_action_async(params))[0]
    assert action.title == "Add `x < 255` to req"
    main.apply(action.edit.changes[main.uri])
    await main.shows("overflow")
    main.type("255", "254")
    assert (await main.lenses())[0].startswith("L3 proved · ")
    await main.shows()


async def test_errors_and_holes(main: Document) -> None:
    main.type("y + 1", "y + ")
    await main.shows("syntax")
    main.type("y + ", "y + text")
    await main.shows("type")
    main.type("y + text", "?7")
    await main.shows("requires", "hole")
    goal = await main.hover("?7")
    assert "y: u8" in goal and "y == x + 1" in goal and "result == x + 2" in goal
    command = lsp.ExecuteCommandParams("thermite.showGoal", [main.uri, "label"])
    assert "hole label.?7" in await main.client.workspace_execute_command_async(command)


async def test_navigation_across_files(main: Document, package: Path) -> None:
    client, other = main.client, Document(main.client, (package / "src/next.th").as_uri(), NEXT)
    async with asyncio.timeout(PATIENCE):
        while "check" in (hover := await main.hover("next")) or "L3" not in hover:
            await asyncio.sleep(0.01)
    assert "ens result == x + 1" in hover and "L3 proved" in hover and "{" not in hover

    declared = lsp.Location(other.uri, other.range("next"))
    assert await client.text_document_definition_async(lsp.DefinitionParams(main.id, main.at("next"))) == declared
    params = lsp.ReferenceParams(lsp.ReferenceContext(True), main.id, main.at("next"))
    assert list(await client.text_document_references_async(params)) == [
        lsp.Location(main.uri, main.range("next")),
        declared,
    ]

    renamed = await client.text_document_rename_async(lsp.RenameParams(main.id, main.at("next"), "succ"))
    assert {uri: [(edit.range, edit.new_text) for edit in edits] for uri, edits in renamed.changes.items()} == {
        main.uri: [(main.range("next"), "succ")],
        other.uri: [(other.range("next"), "succ")],
    }
    with pytest.raises(JsonRpcException, match="label"):
        await client.text_document_rename_async(lsp.RenameParams(main.id, main.at("next"), "label"))

    symbols = await client.text_document_document_symbol_async(lsp.DocumentSymbolParams(main.id))
    assert [(it.name, it.selection_range) for it in symbols] == [("label", main.range("label"))]
    assert [it.name for it in await client.workspace_symbol_async(lsp.WorkspaceSymbolParams("nxt"))] == ["next"]


async def test_help_while_typing(main: Document) -> None:
    client = main.client
    signature = await client.text_document_signature_help_async(lsp.SignatureHelpParams(main.id, main.at("x); y")))
    assert (signature.signatures[0].label, signature.active_parameter) == ("next(x: u8) -> u8", 0)

    data = (await client.text_document_semantic_tokens_full_async(lsp.SemanticTokensParams(main.id))).data
    position, starts = lsp.Position(0, 0), []
    for lines, characters, length in zip(data[::5], data[1::5], data[2::5], strict=True):
        position = lsp.Position(position.line + lines, characters + (0 if lines else position.character))
        starts.append(main.text[main.offset(position) :][:length])
    assert starts[-7:] == ["let", "text", "let", "y", "next", "x", "y"]

    options = lsp.FormattingOptions(tab_size=8, insert_spaces=False)
    main.apply(await client.text_document_formatting_async(lsp.DocumentFormattingParams(main.id, options)))
    assert '"é😀😀";\n  let y = next(x);\n  y + 1\n}' in main.text

    main.type("y + 1", "text.sta")
    items = await client.text_document_completion_async(lsp.CompletionParams(main.id, main.range(".sta").end))
    assert "starts_with" in [item.label for item in items]


async def test_a_change_on_disk_reaches_the_files_that_lean_on_it(main: Document, package: Path) -> None:
    main.type("true", "x < 254")
    assert (await main.lenses())[0].startswith("L3 proved")
    other = Document(main.client, (package / "src/next.th").as_uri(), NEXT)
    (package / "src/next.th").write_text(NEXT.replace("  x + 1", "  x"))
    await other.shows("ensures")
    assert (await main.lenses())[0].startswith("L3 · conditional via next")
    main.client.text_document_did_close(lsp.DidCloseTextDocumentParams(main.id))
    (package / "src/next.th").write_text(NEXT)
    await other.shows()


async def test_typing_cancels_a_proof_that_would_never_end(client: LanguageClient) -> None:
    document = Document.open(client, "untitled:1", NEXT.replace("< 255", "< 256") + FERMAT + "const C: u8 = true;\n")
    await document.shows("overflow", "type")
    await eventually(lambda: client.progress_reports)
    lenses = await client.text_document_code_lens_async(lsp.CodeLensParams(document.id))
    assert [lens.command.title for lens in lenses] == ["failed · overflow", "checking…"]

    document.type("!= z * z * z", "> 0")
    assert await document.lenses() == ["failed · overflow", "L3 proved"]
    assert not client.messages
    await eventually(
        lambda: all(isinstance(it[-1], lsp.WorkDoneProgressEnd) for it in client.progress_reports.values())
    )


async def test_what_waits_for_a_thread_is_marked_and_overtakes_slow_proofs(main: Document, package: Path) -> None:
    other = Document.open(main.client, (package / "src/next.th").as_uri(), NEXT)
    await main.shows("requires", "overflow")
    other.type("fn next", "".join(FERMAT.replace("cubes", f"cubes{n}") for n in range(3)) + "fn next")
    await eventually(lambda: all(it.message.startswith("(outdated)") for it in main.client.diagnostics[main.uri]))
    await main.shows("requires", "overflow")
    await eventually(lambda: not any("outdated" in it.message for it in main.client.diagnostics[main.uri]))
    await main.shows("requires", "overflow")


async def test_a_broken_manifest_is_the_only_fault_shown(main: Document, package: Path) -> None:
    await main.shows("requires", "overflow")
    manifest = Document(main.client, (package / "forge.toml").as_uri(), (package / "forge.toml").read_text())
    (package / "forge.toml").write_text("[package")
    await manifest.shows("package")
    main.type("true", "x < 255")
    await main.shows()
    place = await main.client.text_document_definition_async(lsp.DefinitionParams(main.id, main.at("next")))
    assert place.uri == (package / "src/next.th").as_uri()
    assert await main.client.text_document_formatting_async(
        lsp.DocumentFormattingParams(main.id, lsp.FormattingOptions(2, True))
    )
    (package / "forge.toml").write_text(manifest.text)
    await main.shows("overflow")


async def test_a_package_with_no_open_file_is_checked(client: LanguageClient, package: Path) -> None:
    await Document(client, (package.parent / "unopened/src/a.th").as_uri(), "").shows("type")


async def test_a_proof_is_shown_at_the_cursor_in_the_gutter_and_along_its_failure(client: LanguageClient) -> None:
    document = Document.open(client, "untitled:1", SUM + FERMAT)
    await document.shows("ensures", "invariant_step")
    whole = {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}
    marks = {it["line"]: it["state"] for it in await document.ask("thermite/lineStates", range=whole)}
    assert marks == {3: "failed", 8: "failed", 11: "proved", 15: "pending"}
    state = await document.ask("thermite/proofState", position={"line": 11, "character": 4})
    given, want = state.text.split("want:")
    assert state.verdict.startswith("failed") and "step == " in given and "total == 2 * i" in want

    hints = await client.text_document_inlay_hint_async(lsp.InlayHintParams(document.id, document.range("step")))
    assert [hint.label for hint in hints] == ["total = 7"]

    document.type("{ 1 }", "{ 2 }")
    async with asyncio.timeout(PATIENCE):
        while not state.verdict.startswith("L3 proved"):
            state = await document.ask("thermite/proofState", position={"line": 1, "character": 0})


async def test_comments_folds_highlights_snippets_and_the_run_lens(client: LanguageClient, package: Path) -> None:
    document = Document.open(client, (package / "src/main.th").as_uri(), SUM.replace("fn sum", "fn main"))
    assert "// Adds the first numbers up.\nfn main" in await document.hover("main")
    assert (await document.lenses())[1] == "Run"
    folds = await client.text_document_folding_range_async(lsp.FoldingRangeParams(document.id))
    assert [(it.start_line, it.end_line) for it in folds] == [(1, 13), (5, 13), (9, 11)]
    marked = await client.text_document_document_highlight_async(
        lsp.DocumentHighlightParams(document.id, document.at("step"))
    )
    assert [it.range.start.line for it in marked] == [10, 11]
    items = await client.text_document_completion_async(lsp.CompletionParams(document.id, document.at("total")))
    assert any("dec" in it.insert_text for it in items if it.insert_text_format == lsp.InsertTextFormat.Snippet)
    assert await document.actions("for i") and not await document.actions("for i", only=["source.organizeImports"])


async def test_the_action_finds_the_invariants_of_every_repair_case(client: LanguageClient) -> None:
    edits: asyncio.Queue[lsp.WorkspaceEdit] = asyncio.Queue()

    @client.feature(lsp.WORKSPACE_APPLY_EDIT)
    def take(params: lsp.ApplyWorkspaceEditParams) -> lsp.ApplyWorkspaceEditResult:
        edits.put_nowait(params.edit)
        return lsp.ApplyWorkspaceEditResult(True)

    assert len(REPAIR_CASES) == 12
    for case in REPAIR_CASES:
        document = Document.open(client, f"untitled:{case.stem}", case.read_text())
        await eventually(lambda uri=document.uri: client.diagnostics.get(uri))
        # This client takes an action that has a command for a command, and keeps only its title.
        assert "Find invariants" in [it.title for it in await document.actions("  inv ")]
        item = re.findall(r"^fn (\w+)", document.text[: document.text.rindex("  inv ")], re.MULTILINE)[-1]
        await client.workspace_execute_command_async(
            lsp.ExecuteCommandParams("thermite.findInvariants", [document.uri, item])
        )
        document.apply(list((await asyncio.wait_for(edits.get(), PATIENCE)).document_changes[0].edits))
        assert all(title[:9] in ("L3 proved", "L4 proved") for title in await document.lenses()), case
        client.text_document_did_close(lsp.DidCloseTextDocumentParams(document.id))
