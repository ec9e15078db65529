//! Generated from `thermite.ungram` by `cargo xtask codegen`. Do not edit.

use super::{AstChildren, AstNode, support};
use crate::{SyntaxKind, SyntaxNode, SyntaxToken, ThermiteLanguage};

ast_enum!(AnyLoop {
    LoopStmt = LOOP_STMT,
    WhileStmt = WHILE_STMT,
    ForStmt = FOR_STMT,
});

ast_enum!(Clause {
    ReqClause = REQ_CLAUSE,
    EnsClause = ENS_CLAUSE,
    SameClause = SAME_CLAUSE,
    InvClause = INV_CLAUSE,
    DecClause = DEC_CLAUSE,
});

ast_enum!(Expr {
    Literal = LITERAL,
    PathExpr = PATH_EXPR,
    RecordExpr = RECORD_EXPR,
    ParenExpr = PAREN_EXPR,
    TupleExpr = TUPLE_EXPR,
    ArrayExpr = ARRAY_EXPR,
    RepeatExpr = REPEAT_EXPR,
    ClosureExpr = CLOSURE_EXPR,
    Block = BLOCK,
    IfExpr = IF_EXPR,
    MatchExpr = MATCH_EXPR,
    HoleExpr = HOLE_EXPR,
    ReturnExpr = RETURN_EXPR,
    BreakExpr = BREAK_EXPR,
    ContinueExpr = CONTINUE_EXPR,
    QuantifierExpr = QUANTIFIER_EXPR,
    FieldExpr = FIELD_EXPR,
    MethodCallExpr = METHOD_CALL_EXPR,
    CallExpr = CALL_EXPR,
    IndexExpr = INDEX_EXPR,
    SliceExpr = SLICE_EXPR,
    RefExpr = REF_EXPR,
    PrefixExpr = PREFIX_EXPR,
    CastExpr = CAST_EXPR,
    IsExpr = IS_EXPR,
    BinExpr = BIN_EXPR,
});

ast_enum!(Item {
    Fn = FN,
    SpecFn = SPEC_FN,
    Lemma = LEMMA,
    Struct = STRUCT,
    Enum = ENUM,
    Const = CONST,
});

ast_enum!(Pat {
    WildcardPat = WILDCARD_PAT,
    LiteralPat = LITERAL_PAT,
    BindingPat = BINDING_PAT,
    PathPat = PATH_PAT,
    TupleVariantPat = TUPLE_VARIANT_PAT,
    RecordPat = RECORD_PAT,
    ParenPat = PAREN_PAT,
    TuplePat = TUPLE_PAT,
    SlicePat = SLICE_PAT,
    RestPat = REST_PAT,
    OrPat = OR_PAT,
});

ast_enum!(Stmt {
    LetStmt = LET_STMT,
    SpecLetStmt = SPEC_LET_STMT,
    AssignStmt = ASSIGN_STMT,
    AssertStmt = ASSERT_STMT,
    ExprStmt = EXPR_STMT,
    LoopStmt = LOOP_STMT,
    WhileStmt = WHILE_STMT,
    ForStmt = FOR_STMT,
});

ast_enum!(Type {
    PathType = PATH_TYPE,
    TupleType = TUPLE_TYPE,
    ParenType = PAREN_TYPE,
    ArrayType = ARRAY_TYPE,
    SliceType = SLICE_TYPE,
    RefType = REF_TYPE,
});

ast_enum!(WitnessEntry {
    Inhabit = INHABIT,
    Falsify = FALSIFY,
});

ast_struct!(ArgList = ARG_LIST);
impl ArgList {
    pub fn l_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_PAREN) }
    pub fn args(&self) -> AstChildren<Expr> { support::children(&self.0) }
    pub fn r_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_PAREN) }
}

ast_struct!(ArrayExpr = ARRAY_EXPR);
impl ArrayExpr {
    pub fn l_brack_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_BRACK) }
    pub fn elements(&self) -> AstChildren<Expr> { support::children(&self.0) }
    pub fn r_brack_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_BRACK) }
}

ast_struct!(ArrayType = ARRAY_TYPE);
impl ArrayType {
    pub fn l_brack_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_BRACK) }
    pub fn ty(&self) -> Option<Type> { support::child(&self.0) }
    pub fn semicolon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::SEMICOLON) }
    pub fn length(&self) -> Option<Expr> { support::child(&self.0) }
    pub fn r_brack_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_BRACK) }
}

ast_struct!(AssertStmt = ASSERT_STMT);
impl AssertStmt {
    pub fn assert_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::ASSERT_KW) }
    pub fn expr(&self) -> Option<Expr> { support::child(&self.0) }
    pub fn proof(&self) -> Option<Proof> { support::child(&self.0) }
    pub fn semicolon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::SEMICOLON) }
}

ast_struct!(AssignStmt = ASSIGN_STMT);
impl AssignStmt {
    pub fn place(&self) -> Option<Expr> { support::child(&self.0) }
    pub fn eq_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::EQ) }
    pub fn value(&self) -> Option<Expr> { support::children(&self.0).nth(1) }
    pub fn semicolon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::SEMICOLON) }
}

ast_struct!(Attr = ATTR);
impl Attr {
    pub fn pound_brack_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::POUND_BRACK) }
    pub fn name_ref(&self) -> Option<NameRef> { support::child(&self.0) }
    pub fn attr_arg_list(&self) -> Option<AttrArgList> { support::child(&self.0) }
    pub fn r_brack_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_BRACK) }
}

ast_struct!(AttrArg = ATTR_ARG);
impl AttrArg {
    pub fn key(&self) -> Option<NameRef> { support::child(&self.0) }
    pub fn eq_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::EQ) }
    pub fn value(&self) -> Option<Literal> { support::child(&self.0) }
}

ast_struct!(AttrArgList = ATTR_ARG_LIST);
impl AttrArgList {
    pub fn l_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_PAREN) }
    pub fn args(&self) -> AstChildren<AttrArg> { support::children(&self.0) }
    pub fn r_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_PAREN) }
}

ast_struct!(BinExpr = BIN_EXPR);
impl BinExpr {
    pub fn lhs(&self) -> Option<Expr> { support::child(&self.0) }
    pub fn rhs(&self) -> Option<Expr> { support::children(&self.0).nth(1) }
}

ast_struct!(BindingPat = BINDING_PAT);
impl BindingPat {
    pub fn name(&self) -> Option<Name> { support::child(&self.0) }
}

ast_struct!(Block = BLOCK);
impl Block {
    pub fn l_brace_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_BRACE) }
    pub fn stmts(&self) -> AstChildren<Stmt> { support::children(&self.0) }
    pub fn tail(&self) -> Option<Expr> { support::child(&self.0) }
    pub fn r_brace_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_BRACE) }
}

ast_struct!(BreakExpr = BREAK_EXPR);
impl BreakExpr {
    pub fn break_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::BREAK_KW) }
}

ast_struct!(BvTag = BV_TAG);
impl BvTag {
    pub fn at_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::AT) }
    pub fn name_ref(&self) -> Option<NameRef> { support::child(&self.0) }
    pub fn l_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_PAREN) }
    pub fn nowrap_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::NOWRAP_KW) }
    pub fn r_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_PAREN) }
}

ast_struct!(CallExpr = CALL_EXPR);
impl CallExpr {
    pub fn callee(&self) -> Option<Expr> { support::child(&self.0) }
    pub fn arg_list(&self) -> Option<ArgList> { support::child(&self.0) }
}

ast_struct!(CastExpr = CAST_EXPR);
impl CastExpr {
    pub fn expr(&self) -> Option<Expr> { support::child(&self.0) }
    pub fn as_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::AS_KW) }
    pub fn ty(&self) -> Option<Type> { support::child(&self.0) }
}

ast_struct!(ClosureExpr = CLOSURE_EXPR);
impl ClosureExpr {
    pub fn closure_param_list(&self) -> Option<ClosureParamList> { support::child(&self.0) }
    pub fn body(&self) -> Option<Expr> { support::child(&self.0) }
}

ast_struct!(ClosureParamList = CLOSURE_PARAM_LIST);
impl ClosureParamList {
    pub fn pipe_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::PIPE) }
    pub fn names(&self) -> AstChildren<Name> { support::children(&self.0) }
}

ast_struct!(Condition = CONDITION);
impl Condition {
    pub fn let_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::LET_KW) }
    pub fn pat(&self) -> Option<Pat> { support::child(&self.0) }
    pub fn eq_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::EQ) }
    pub fn expr(&self) -> Option<Expr> { support::child(&self.0) }
}

ast_struct!(Const = CONST);
impl Const {
    pub fn attrs(&self) -> AstChildren<Attr> { support::children(&self.0) }
    pub fn pub_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::PUB_KW) }
    pub fn const_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::CONST_KW) }
    pub fn name(&self) -> Option<Name> { support::child(&self.0) }
    pub fn colon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::COLON) }
    pub fn ty(&self) -> Option<Type> { support::child(&self.0) }
    pub fn eq_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::EQ) }
    pub fn value(&self) -> Option<Expr> { support::child(&self.0) }
    pub fn semicolon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::SEMICOLON) }
}

ast_struct!(ContinueExpr = CONTINUE_EXPR);
impl ContinueExpr {
    pub fn continue_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::CONTINUE_KW) }
}

ast_struct!(DecClause = DEC_CLAUSE);
impl DecClause {
    pub fn dec_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::DEC_KW) }
    pub fn expr(&self) -> Option<Expr> { support::child(&self.0) }
}

ast_struct!(Effect = EFFECT);
impl Effect {
    pub fn name_ref(&self) -> Option<NameRef> { support::child(&self.0) }
    pub fn l_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_PAREN) }
    pub fn target_name(&self) -> Option<NameRef> { support::children(&self.0).nth(1) }
    pub fn target_literal(&self) -> Option<Literal> { support::child(&self.0) }
    pub fn r_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_PAREN) }
}

ast_struct!(EnsClause = ENS_CLAUSE);
impl EnsClause {
    pub fn ens_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::ENS_KW) }
    pub fn tag(&self) -> Option<BvTag> { support::child(&self.0) }
    pub fn expr(&self) -> Option<Expr> { support::child(&self.0) }
}

ast_struct!(Enum = ENUM);
impl Enum {
    pub fn attrs(&self) -> AstChildren<Attr> { support::children(&self.0) }
    pub fn pub_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::PUB_KW) }
    pub fn enum_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::ENUM_KW) }
    pub fn name(&self) -> Option<Name> { support::child(&self.0) }
    pub fn type_param_list(&self) -> Option<TypeParamList> { support::child(&self.0) }
    pub fn variant_list(&self) -> Option<VariantList> { support::child(&self.0) }
}

ast_struct!(ExprStmt = EXPR_STMT);
impl ExprStmt {
    pub fn expr(&self) -> Option<Expr> { support::child(&self.0) }
    pub fn semicolon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::SEMICOLON) }
}

ast_struct!(Falsify = FALSIFY);
impl Falsify {
    pub fn falsify_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::FALSIFY_KW) }
    pub fn count(&self) -> Option<Literal> { support::child(&self.0) }
    pub fn semicolon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::SEMICOLON) }
}

ast_struct!(Field = FIELD);
impl Field {
    pub fn spec_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::SPEC_KW) }
    pub fn name(&self) -> Option<Name> { support::child(&self.0) }
    pub fn colon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::COLON) }
    pub fn ty(&self) -> Option<Type> { support::child(&self.0) }
}

ast_struct!(FieldExpr = FIELD_EXPR);
impl FieldExpr {
    pub fn receiver(&self) -> Option<Expr> { support::child(&self.0) }
    pub fn dot_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::DOT) }
    pub fn name_ref(&self) -> Option<NameRef> { support::child(&self.0) }
    pub fn int_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::INT) }
}

ast_struct!(FieldList = FIELD_LIST);
impl FieldList {
    pub fn l_brace_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_BRACE) }
    pub fn fields(&self) -> AstChildren<Field> { support::children(&self.0) }
    pub fn r_brace_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_BRACE) }
}

ast_struct!(Fn = FN);
impl Fn {
    pub fn attrs(&self) -> AstChildren<Attr> { support::children(&self.0) }
    pub fn pub_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::PUB_KW) }
    pub fn fn_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::FN_KW) }
    pub fn name(&self) -> Option<Name> { support::child(&self.0) }
    pub fn type_param_list(&self) -> Option<TypeParamList> { support::child(&self.0) }
    pub fn param_list(&self) -> Option<ParamList> { support::child(&self.0) }
    pub fn ret_type(&self) -> Option<RetType> { support::child(&self.0) }
    pub fn req(&self) -> Option<ReqClause> { support::child(&self.0) }
    pub fn ens_clauses(&self) -> AstChildren<EnsClause> { support::children(&self.0) }
    pub fn same_clauses(&self) -> AstChildren<SameClause> { support::children(&self.0) }
    pub fn fx(&self) -> Option<FxClause> { support::child(&self.0) }
    pub fn dec(&self) -> Option<DecClause> { support::child(&self.0) }
    pub fn body(&self) -> Option<Block> { support::child(&self.0) }
    pub fn semicolon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::SEMICOLON) }
    pub fn witnesses(&self) -> AstChildren<Witness> { support::children(&self.0) }
}

ast_struct!(ForStmt = FOR_STMT);
impl ForStmt {
    pub fn for_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::FOR_KW) }
    pub fn name(&self) -> Option<Name> { support::child(&self.0) }
    pub fn in_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::IN_KW) }
    pub fn range(&self) -> Option<Range> { support::child(&self.0) }
    pub fn invs(&self) -> AstChildren<InvClause> { support::children(&self.0) }
    pub fn body(&self) -> Option<Block> { support::child(&self.0) }
    pub fn semicolon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::SEMICOLON) }
}

ast_struct!(FxClause = FX_CLAUSE);
impl FxClause {
    pub fn fx_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::FX_KW) }
    pub fn pure_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::PURE_KW) }
    pub fn star_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::STAR) }
    pub fn effects(&self) -> AstChildren<Effect> { support::children(&self.0) }
}

ast_struct!(HoleExpr = HOLE_EXPR);
impl HoleExpr {
    pub fn hole_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::HOLE) }
}

ast_struct!(IfExpr = IF_EXPR);
impl IfExpr {
    pub fn if_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::IF_KW) }
    pub fn condition(&self) -> Option<Condition> { support::child(&self.0) }
    pub fn then_branch(&self) -> Option<Block> { support::child(&self.0) }
    pub fn else_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::ELSE_KW) }
}

ast_struct!(IndexExpr = INDEX_EXPR);
impl IndexExpr {
    pub fn base(&self) -> Option<Expr> { support::child(&self.0) }
    pub fn l_brack_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_BRACK) }
    pub fn index(&self) -> Option<Expr> { support::children(&self.0).nth(1) }
    pub fn r_brack_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_BRACK) }
}

ast_struct!(Inhabit = INHABIT);
impl Inhabit {
    pub fn inhabit_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::INHABIT_KW) }
    pub fn arg_list(&self) -> Option<ArgList> { support::child(&self.0) }
    pub fn semicolon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::SEMICOLON) }
}

ast_struct!(InvClause = INV_CLAUSE);
impl InvClause {
    pub fn inv_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::INV_KW) }
    pub fn tag(&self) -> Option<BvTag> { support::child(&self.0) }
    pub fn expr(&self) -> Option<Expr> { support::child(&self.0) }
}

ast_struct!(IsExpr = IS_EXPR);
impl IsExpr {
    pub fn expr(&self) -> Option<Expr> { support::child(&self.0) }
    pub fn is_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::IS_KW) }
    pub fn path(&self) -> Option<Path> { support::child(&self.0) }
}

ast_struct!(Lemma = LEMMA);
impl Lemma {
    pub fn attrs(&self) -> AstChildren<Attr> { support::children(&self.0) }
    pub fn pub_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::PUB_KW) }
    pub fn lemma_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::LEMMA_KW) }
    pub fn name(&self) -> Option<Name> { support::child(&self.0) }
    pub fn type_param_list(&self) -> Option<TypeParamList> { support::child(&self.0) }
    pub fn param_list(&self) -> Option<ParamList> { support::child(&self.0) }
    pub fn req(&self) -> Option<ReqClause> { support::child(&self.0) }
    pub fn ens_clauses(&self) -> AstChildren<EnsClause> { support::children(&self.0) }
    pub fn dec(&self) -> Option<DecClause> { support::child(&self.0) }
    pub fn body(&self) -> Option<Block> { support::child(&self.0) }
}

ast_struct!(LetStmt = LET_STMT);
impl LetStmt {
    pub fn let_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::LET_KW) }
    pub fn mut_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::MUT_KW) }
    pub fn pat(&self) -> Option<Pat> { support::child(&self.0) }
    pub fn colon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::COLON) }
    pub fn ty(&self) -> Option<Type> { support::child(&self.0) }
    pub fn eq_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::EQ) }
    pub fn value(&self) -> Option<Expr> { support::child(&self.0) }
    pub fn semicolon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::SEMICOLON) }
}

ast_struct!(Literal = LITERAL);
impl Literal {
    pub fn int_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::INT) }
    pub fn char_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::CHAR) }
    pub fn string_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::STRING) }
    pub fn true_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::TRUE_KW) }
    pub fn false_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::FALSE_KW) }
}

ast_struct!(LiteralPat = LITERAL_PAT);
impl LiteralPat {
    pub fn minus_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::MINUS) }
    pub fn literal(&self) -> Option<Literal> { support::child(&self.0) }
}

ast_struct!(LoopStmt = LOOP_STMT);
impl LoopStmt {
    pub fn loop_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::LOOP_KW) }
    pub fn invs(&self) -> AstChildren<InvClause> { support::children(&self.0) }
    pub fn dec(&self) -> Option<DecClause> { support::child(&self.0) }
    pub fn body(&self) -> Option<Block> { support::child(&self.0) }
    pub fn semicolon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::SEMICOLON) }
}

ast_struct!(MatchArm = MATCH_ARM);
impl MatchArm {
    pub fn pat(&self) -> Option<Pat> { support::child(&self.0) }
    pub fn guard(&self) -> Option<MatchGuard> { support::child(&self.0) }
    pub fn fat_arrow_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::FAT_ARROW) }
    pub fn body(&self) -> Option<Expr> { support::child(&self.0) }
}

ast_struct!(MatchArmList = MATCH_ARM_LIST);
impl MatchArmList {
    pub fn l_brace_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_BRACE) }
    pub fn arms(&self) -> AstChildren<MatchArm> { support::children(&self.0) }
    pub fn r_brace_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_BRACE) }
}

ast_struct!(MatchExpr = MATCH_EXPR);
impl MatchExpr {
    pub fn match_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::MATCH_KW) }
    pub fn scrutinee(&self) -> Option<Expr> { support::child(&self.0) }
    pub fn match_arm_list(&self) -> Option<MatchArmList> { support::child(&self.0) }
}

ast_struct!(MatchGuard = MATCH_GUARD);
impl MatchGuard {
    pub fn if_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::IF_KW) }
    pub fn expr(&self) -> Option<Expr> { support::child(&self.0) }
}

ast_struct!(MethodCallExpr = METHOD_CALL_EXPR);
impl MethodCallExpr {
    pub fn receiver(&self) -> Option<Expr> { support::child(&self.0) }
    pub fn dot_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::DOT) }
    pub fn name_ref(&self) -> Option<NameRef> { support::child(&self.0) }
    pub fn arg_list(&self) -> Option<ArgList> { support::child(&self.0) }
}

ast_struct!(Name = NAME);
impl Name {
    pub fn ident_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::IDENT) }
}

ast_struct!(NameRef = NAME_REF);
impl NameRef {
    pub fn ident_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::IDENT) }
}

ast_struct!(OrPat = OR_PAT);
impl OrPat {
    pub fn pats(&self) -> AstChildren<Pat> { support::children(&self.0) }
}

ast_struct!(Param = PARAM);
impl Param {
    pub fn name(&self) -> Option<Name> { support::child(&self.0) }
    pub fn colon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::COLON) }
    pub fn ty(&self) -> Option<Type> { support::child(&self.0) }
}

ast_struct!(ParamList = PARAM_LIST);
impl ParamList {
    pub fn l_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_PAREN) }
    pub fn params(&self) -> AstChildren<Param> { support::children(&self.0) }
    pub fn r_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_PAREN) }
}

ast_struct!(ParenExpr = PAREN_EXPR);
impl ParenExpr {
    pub fn l_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_PAREN) }
    pub fn expr(&self) -> Option<Expr> { support::child(&self.0) }
    pub fn r_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_PAREN) }
}

ast_struct!(ParenPat = PAREN_PAT);
impl ParenPat {
    pub fn l_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_PAREN) }
    pub fn pat(&self) -> Option<Pat> { support::child(&self.0) }
    pub fn r_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_PAREN) }
}

ast_struct!(ParenType = PAREN_TYPE);
impl ParenType {
    pub fn l_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_PAREN) }
    pub fn ty(&self) -> Option<Type> { support::child(&self.0) }
    pub fn r_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_PAREN) }
}

ast_struct!(Path = PATH);
impl Path {
    pub fn segments(&self) -> AstChildren<NameRef> { support::children(&self.0) }
}

ast_struct!(PathExpr = PATH_EXPR);
impl PathExpr {
    pub fn path(&self) -> Option<Path> { support::child(&self.0) }
}

ast_struct!(PathPat = PATH_PAT);
impl PathPat {
    pub fn path(&self) -> Option<Path> { support::child(&self.0) }
}

ast_struct!(PathType = PATH_TYPE);
impl PathType {
    pub fn path(&self) -> Option<Path> { support::child(&self.0) }
    pub fn type_arg_list(&self) -> Option<TypeArgList> { support::child(&self.0) }
}

ast_struct!(PrefixExpr = PREFIX_EXPR);
impl PrefixExpr {
    pub fn expr(&self) -> Option<Expr> { support::child(&self.0) }
}

ast_struct!(Proof = PROOF);
impl Proof {
    pub fn by_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::BY_KW) }
    pub fn block(&self) -> Option<Block> { support::child(&self.0) }
}

ast_struct!(QuantifierExpr = QUANTIFIER_EXPR);
impl QuantifierExpr {
    pub fn forall_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::FORALL_KW) }
    pub fn exists_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::EXISTS_KW) }
    pub fn l_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_PAREN) }
    pub fn param(&self) -> Option<Param> { support::child(&self.0) }
    pub fn r_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_PAREN) }
    pub fn in_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::IN_KW) }
    pub fn domain(&self) -> Option<Expr> { support::child(&self.0) }
    pub fn dot_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::DOT) }
    pub fn body(&self) -> Option<Expr> { support::children(&self.0).nth(1) }
}

ast_struct!(Range = RANGE);
impl Range {
    pub fn dot2_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::DOT2) }
}

ast_struct!(RecordBase = RECORD_BASE);
impl RecordBase {
    pub fn dot2_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::DOT2) }
    pub fn expr(&self) -> Option<Expr> { support::child(&self.0) }
}

ast_struct!(RecordExpr = RECORD_EXPR);
impl RecordExpr {
    pub fn path(&self) -> Option<Path> { support::child(&self.0) }
    pub fn record_expr_field_list(&self) -> Option<RecordExprFieldList> { support::child(&self.0) }
}

ast_struct!(RecordExprField = RECORD_EXPR_FIELD);
impl RecordExprField {
    pub fn name_ref(&self) -> Option<NameRef> { support::child(&self.0) }
    pub fn colon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::COLON) }
    pub fn expr(&self) -> Option<Expr> { support::child(&self.0) }
}

ast_struct!(RecordExprFieldList = RECORD_EXPR_FIELD_LIST);
impl RecordExprFieldList {
    pub fn l_brace_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_BRACE) }
    pub fn fields(&self) -> AstChildren<RecordExprField> { support::children(&self.0) }
    pub fn base(&self) -> Option<RecordBase> { support::child(&self.0) }
    pub fn r_brace_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_BRACE) }
}

ast_struct!(RecordPat = RECORD_PAT);
impl RecordPat {
    pub fn path(&self) -> Option<Path> { support::child(&self.0) }
    pub fn record_pat_field_list(&self) -> Option<RecordPatFieldList> { support::child(&self.0) }
}

ast_struct!(RecordPatField = RECORD_PAT_FIELD);
impl RecordPatField {
    pub fn name_ref(&self) -> Option<NameRef> { support::child(&self.0) }
    pub fn colon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::COLON) }
    pub fn pat(&self) -> Option<Pat> { support::child(&self.0) }
}

ast_struct!(RecordPatFieldList = RECORD_PAT_FIELD_LIST);
impl RecordPatFieldList {
    pub fn l_brace_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_BRACE) }
    pub fn fields(&self) -> AstChildren<RecordPatField> { support::children(&self.0) }
    pub fn rest_pat(&self) -> Option<RestPat> { support::child(&self.0) }
    pub fn r_brace_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_BRACE) }
}

ast_struct!(RefExpr = REF_EXPR);
impl RefExpr {
    pub fn amp_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::AMP) }
    pub fn mut_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::MUT_KW) }
    pub fn expr(&self) -> Option<Expr> { support::child(&self.0) }
}

ast_struct!(RefType = REF_TYPE);
impl RefType {
    pub fn amp_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::AMP) }
    pub fn mut_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::MUT_KW) }
    pub fn ty(&self) -> Option<Type> { support::child(&self.0) }
}

ast_struct!(RepeatExpr = REPEAT_EXPR);
impl RepeatExpr {
    pub fn l_brack_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_BRACK) }
    pub fn value(&self) -> Option<Expr> { support::child(&self.0) }
    pub fn semicolon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::SEMICOLON) }
    pub fn length(&self) -> Option<Expr> { support::children(&self.0).nth(1) }
    pub fn r_brack_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_BRACK) }
}

ast_struct!(ReqClause = REQ_CLAUSE);
impl ReqClause {
    pub fn req_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::REQ_KW) }
    pub fn expr(&self) -> Option<Expr> { support::child(&self.0) }
}

ast_struct!(RestPat = REST_PAT);
impl RestPat {
    pub fn dot2_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::DOT2) }
    pub fn name(&self) -> Option<Name> { support::child(&self.0) }
}

ast_struct!(RetType = RET_TYPE);
impl RetType {
    pub fn thin_arrow_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::THIN_ARROW) }
    pub fn ty(&self) -> Option<Type> { support::child(&self.0) }
}

ast_struct!(ReturnExpr = RETURN_EXPR);
impl ReturnExpr {
    pub fn return_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::RETURN_KW) }
    pub fn expr(&self) -> Option<Expr> { support::child(&self.0) }
}

ast_struct!(SameClause = SAME_CLAUSE);
impl SameClause {
    pub fn same_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::SAME_KW) }
    pub fn expr(&self) -> Option<Expr> { support::child(&self.0) }
}

ast_struct!(SliceExpr = SLICE_EXPR);
impl SliceExpr {
    pub fn base(&self) -> Option<Expr> { support::child(&self.0) }
    pub fn l_brack_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_BRACK) }
    pub fn range(&self) -> Option<Range> { support::child(&self.0) }
    pub fn r_brack_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_BRACK) }
}

ast_struct!(SlicePat = SLICE_PAT);
impl SlicePat {
    pub fn l_brack_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_BRACK) }
    pub fn pats(&self) -> AstChildren<Pat> { support::children(&self.0) }
    pub fn r_brack_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_BRACK) }
}

ast_struct!(SliceType = SLICE_TYPE);
impl SliceType {
    pub fn l_brack_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_BRACK) }
    pub fn ty(&self) -> Option<Type> { support::child(&self.0) }
    pub fn r_brack_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_BRACK) }
}

ast_struct!(SourceFile = SOURCE_FILE);
impl SourceFile {
    pub fn items(&self) -> AstChildren<Item> { support::children(&self.0) }
}

ast_struct!(SpecFn = SPEC_FN);
impl SpecFn {
    pub fn attrs(&self) -> AstChildren<Attr> { support::children(&self.0) }
    pub fn pub_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::PUB_KW) }
    pub fn spec_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::SPEC_KW) }
    pub fn fn_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::FN_KW) }
    pub fn name(&self) -> Option<Name> { support::child(&self.0) }
    pub fn type_param_list(&self) -> Option<TypeParamList> { support::child(&self.0) }
    pub fn param_list(&self) -> Option<ParamList> { support::child(&self.0) }
    pub fn ret_type(&self) -> Option<RetType> { support::child(&self.0) }
    pub fn dec(&self) -> Option<DecClause> { support::child(&self.0) }
    pub fn body(&self) -> Option<Block> { support::child(&self.0) }
}

ast_struct!(SpecLetStmt = SPEC_LET_STMT);
impl SpecLetStmt {
    pub fn spec_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::SPEC_KW) }
    pub fn let_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::LET_KW) }
    pub fn name(&self) -> Option<Name> { support::child(&self.0) }
    pub fn eq_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::EQ) }
    pub fn value(&self) -> Option<Expr> { support::child(&self.0) }
    pub fn semicolon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::SEMICOLON) }
}

ast_struct!(Struct = STRUCT);
impl Struct {
    pub fn attrs(&self) -> AstChildren<Attr> { support::children(&self.0) }
    pub fn pub_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::PUB_KW) }
    pub fn struct_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::STRUCT_KW) }
    pub fn name(&self) -> Option<Name> { support::child(&self.0) }
    pub fn type_param_list(&self) -> Option<TypeParamList> { support::child(&self.0) }
    pub fn field_list(&self) -> Option<FieldList> { support::child(&self.0) }
    pub fn inv(&self) -> Option<InvClause> { support::child(&self.0) }
    pub fn same_clauses(&self) -> AstChildren<SameClause> { support::children(&self.0) }
}

ast_struct!(TupleExpr = TUPLE_EXPR);
impl TupleExpr {
    pub fn l_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_PAREN) }
    pub fn elements(&self) -> AstChildren<Expr> { support::children(&self.0) }
    pub fn r_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_PAREN) }
}

ast_struct!(TupleFieldList = TUPLE_FIELD_LIST);
impl TupleFieldList {
    pub fn l_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_PAREN) }
    pub fn types(&self) -> AstChildren<Type> { support::children(&self.0) }
    pub fn r_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_PAREN) }
}

ast_struct!(TuplePat = TUPLE_PAT);
impl TuplePat {
    pub fn l_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_PAREN) }
    pub fn pats(&self) -> AstChildren<Pat> { support::children(&self.0) }
    pub fn r_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_PAREN) }
}

ast_struct!(TupleType = TUPLE_TYPE);
impl TupleType {
    pub fn l_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_PAREN) }
    pub fn types(&self) -> AstChildren<Type> { support::children(&self.0) }
    pub fn r_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_PAREN) }
}

ast_struct!(TupleVariantPat = TUPLE_VARIANT_PAT);
impl TupleVariantPat {
    pub fn path(&self) -> Option<Path> { support::child(&self.0) }
    pub fn l_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_PAREN) }
    pub fn pats(&self) -> AstChildren<Pat> { support::children(&self.0) }
    pub fn r_paren_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_PAREN) }
}

ast_struct!(TypeArgList = TYPE_ARG_LIST);
impl TypeArgList {
    pub fn lt_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::LT) }
    pub fn types(&self) -> AstChildren<Type> { support::children(&self.0) }
    pub fn gt_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::GT) }
}

ast_struct!(TypeParam = TYPE_PARAM);
impl TypeParam {
    pub fn name(&self) -> Option<Name> { support::child(&self.0) }
    pub fn colon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::COLON) }
    pub fn bounds(&self) -> AstChildren<NameRef> { support::children(&self.0) }
}

ast_struct!(TypeParamList = TYPE_PARAM_LIST);
impl TypeParamList {
    pub fn lt_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::LT) }
    pub fn type_params(&self) -> AstChildren<TypeParam> { support::children(&self.0) }
    pub fn gt_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::GT) }
}

ast_struct!(Variant = VARIANT);
impl Variant {
    pub fn name(&self) -> Option<Name> { support::child(&self.0) }
    pub fn tuple_field_list(&self) -> Option<TupleFieldList> { support::child(&self.0) }
    pub fn field_list(&self) -> Option<FieldList> { support::child(&self.0) }
}

ast_struct!(VariantList = VARIANT_LIST);
impl VariantList {
    pub fn l_brace_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_BRACE) }
    pub fn variants(&self) -> AstChildren<Variant> { support::children(&self.0) }
    pub fn r_brace_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_BRACE) }
}

ast_struct!(WhileStmt = WHILE_STMT);
impl WhileStmt {
    pub fn while_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::WHILE_KW) }
    pub fn condition(&self) -> Option<Condition> { support::child(&self.0) }
    pub fn invs(&self) -> AstChildren<InvClause> { support::children(&self.0) }
    pub fn dec(&self) -> Option<DecClause> { support::child(&self.0) }
    pub fn body(&self) -> Option<Block> { support::child(&self.0) }
    pub fn semicolon_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::SEMICOLON) }
}

ast_struct!(WildcardPat = WILDCARD_PAT);
impl WildcardPat {
    pub fn underscore_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::UNDERSCORE) }
}

ast_struct!(Witness = WITNESS);
impl Witness {
    pub fn witness_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::WITNESS_KW) }
    pub fn l_brace_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::L_BRACE) }
    pub fn entries(&self) -> AstChildren<WitnessEntry> { support::children(&self.0) }
    pub fn r_brace_token(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::R_BRACE) }
}
