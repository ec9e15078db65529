//! What the server offers, and what it needs to know of the editor.

use lsp_types::*;
use serde_json::Value;
use thermite_db::ide::Role;

pub(super) const SHOW_GOAL: &str = "thermite.showGoal";
pub(super) const FIND_INVARIANTS: &str = "thermite.findInvariants";
/// The editor carries it out, in a terminal.
pub(super) const RUN: &str = "thermite.run";

/// A token's type is its position here. A const is a variable with the one modifier.
pub(super) const TOKEN_TYPES: [(Role, SemanticTokenType); 10] = [
    (Role::Keyword, SemanticTokenType::KEYWORD),
    (Role::Function, SemanticTokenType::FUNCTION),
    (Role::Method, SemanticTokenType::METHOD),
    (Role::Type, SemanticTokenType::TYPE),
    (Role::Variant, SemanticTokenType::ENUM_MEMBER),
    (Role::Field, SemanticTokenType::PROPERTY),
    (Role::Parameter, SemanticTokenType::PARAMETER),
    (Role::Variable, SemanticTokenType::VARIABLE),
    (Role::Annotation, SemanticTokenType::DECORATOR),
    (Role::Hole, SemanticTokenType::MACRO),
];

/// What the editor lets the server start.
#[derive(Clone, Copy, Default)]
pub(super) struct Abilities {
    pub(super) progress: bool,
    pub(super) lens_refresh: bool,
    pub(super) hint_refresh: bool,
    /// Whether it shows proofs, and wants to hear when to ask for them again.
    pub(super) proofs: bool,
    pub(super) snippets: bool,
    pub(super) versioned_edits: bool,
}

impl Abilities {
    /// It reads only what it needs, so that no other capability can be one that it does not understand.
    pub(super) fn of(initialize: &Value) -> Abilities {
        let has = |path: &str| initialize["capabilities"].pointer(path) == Some(&Value::Bool(true));
        Abilities {
            progress: has("/window/workDoneProgress"),
            lens_refresh: has("/workspace/codeLens/refreshSupport"),
            hint_refresh: has("/workspace/inlayHint/refreshSupport"),
            proofs: has("/experimental/thermiteProofs"),
            snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
        }
    }
}

pub(super) fn offer() -> InitializeResult {
    let characters = |all: &str| Some(all.chars().map(String::from).collect());
    let legend = SemanticTokensLegend {
        token_types: TOKEN_TYPES.map(|(_, it)| it).into(),
        token_modifiers: vec![SemanticTokenModifier::READONLY],
    };
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    let folders =
        WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
    let capabilities = ServerCapabilities {
        position_encoding: Some(PositionEncodingKind::UTF16),
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        inlay_hint_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        folding_range_provider: Some(true.into()),
        code_action_provider: Some(
            CodeActionOptions { code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]), ..Default::default() }.into(),
        ),
        workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), file_operations: None }),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
        completion_provider: Some(CompletionOptions { trigger_characters: characters(".:"), ..Default::default() }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: characters("(,"),
            ..Default::default()
        }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: vec![SHOW_GOAL.into(), FIND_INVARIANTS.into()],
            ..Default::default()
        }),
        semantic_tokens_provider: Some(
            SemanticTokensOptions { legend, full: Some(SemanticTokensFullOptions::Bool(true)), ..Default::default() }
                .into(),
        ),
        ..Default::default()
    };
    let server_info = Some(ServerInfo { name: "forge".into(), version: Some(thermite_db::VERSION.into()) });
    InitializeResult { capabilities, server_info }
}
