package syntax

// language is what tells one language's tokens apart. Lists of words are separated by white space.
type language struct {
	names           string      // labels and file extensions, in lower case
	enclosures      []enclosure // tried in order
	keywords, types string
	sigils          string // characters that start a variable, an annotation or a directive
	joiners         string // characters allowed inside a word
	keys            string // characters that make a key of the first word of a line
	anyCase         bool
	capitalTypes    bool // a capitalised word is a type
	prefixCalls     bool // the word before a bracket is not the function
	tags            bool
}

var languages = []language{
	{names: "go golang",
		enclosures: []enclosure{slashes, slashStar, double, character, {open: "`", close: "`", kind: String, multiline: true}},
		keywords: `break case chan const continue default defer else fallthrough for func go goto if import interface
			iota map package range return select struct switch type var`,
		types: `any bool byte comparable complex64 complex128 error float32 float64 int int8 int16 int32 int64 rune
			string uint uint8 uint16 uint32 uint64 uintptr`},
	{names: "python py python3 py3 pyi starlark bazel mojo gdscript", sigils: "@", capitalTypes: true,
		enclosures: []enclosure{hash, tripleDouble, tripleSingle, double, single},
		keywords: `and as assert async await break case class continue def del elif else except finally for from global
			if import in is lambda match nonlocal not or pass raise return try while with yield`,
		types: "bool bytes cls dict float int list object self set str tuple"},
	{names: "javascript js jsx mjs cjs node typescript ts tsx", sigils: "@", capitalTypes: true,
		enclosures: []enclosure{slashes, slashStar, double, single, template,
			{open: "/", close: "/", kind: String, escapes: true, only: asOperand}},
		keywords: `abstract as async await break case catch class const continue declare default delete do else enum
			export extends finally for from function if implements import in instanceof interface keyof let namespace
			new of private protected public readonly return satisfies static super switch this throw try type typeof
			var void while yield`,
		types: "any bigint boolean never number object string symbol unknown"},
	{names: "rust rs", enclosures: likeC, capitalTypes: true,
		keywords: `as async await break const continue crate dyn else enum extern fn for if impl in let loop match mod
			move mut pub ref return self static struct super trait type unsafe use where while`,
		types: "bool char f32 f64 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64 u128 usize"},
	{names: "c h cpp c++ cc cxx hpp objc objective-c cuda glsl hlsl arduino", enclosures: likeC, sigils: "#@",
		keywords: `auto break case catch class const constexpr continue default delete do else enum explicit extern for
			friend goto if inline namespace new noexcept operator override private protected public return sizeof static
			struct switch template this throw try typedef typename union using virtual volatile while`,
		types: `bool char double float int int8_t int16_t int32_t int64_t long short signed size_t string uint8_t
			uint16_t uint32_t uint64_t unsigned vector void`},
	{names: "java groovy gradle csharp cs c# dart", sigils: "@", capitalTypes: true,
		enclosures: []enclosure{slashes, slashStar, tripleDouble, double, single},
		keywords: `abstract as assert async await base break case catch class const continue def default do else enum
			extends final finally for foreach if implements import in instanceof interface internal is late namespace
			new out override package private protected public readonly record ref required return sealed static struct
			super switch synchronized this throw throws try using var virtual volatile while yield`,
		types: "bool boolean byte char decimal double dynamic float int long object short string uint void"},
	{names: "kotlin kt kts scala", enclosures: likeC, sigils: "@", capitalTypes: true,
		keywords: `abstract as break by case catch class companion const continue data def do else enum extends final
			finally for fun given if implicit import in inline interface internal is lateinit lazy match new object open
			override package private protected return sealed super suspend this throw trait try val var when while with yield`},
	{names: "swift", enclosures: likeC, sigils: "@#", capitalTypes: true,
		keywords: `actor any as async await break case catch class continue default defer do else enum extension final
			for func guard if import in init inout is let mutating override private protocol public repeat return self
			some static struct super switch throw throws try typealias var weak where while`},
	{names: "zig", enclosures: likeC, sigils: "@", capitalTypes: true,
		keywords: `and break catch comptime const continue defer else enum errdefer error export extern fn for if inline
			or orelse pub return struct switch test try union unreachable var while`,
		types: "anytype bool f32 f64 i8 i16 i32 i64 isize type u8 u16 u32 u64 usize void"},
	{names: "php", enclosures: []enclosure{slashes, slashStar, hash, double, single}, sigils: "$", capitalTypes: true,
		keywords: `abstract as break case catch class const continue default do echo else elseif enum extends final
			finally fn for foreach function if implements include interface match namespace new private protected public
			readonly require require_once return static switch throw trait try use while yield`,
		types: "array bool float int mixed string void"},
	{names: "ruby rb crystal", enclosures: likeScript, sigils: "@$:", capitalTypes: true,
		keywords: `and begin break case class def do else elsif end ensure for if in include module next not or private
			raise require rescue return self super then unless until when while yield`},
	{names: "perl pl pm", enclosures: likeScript, sigils: "$@%",
		keywords: "die else elsif eq for foreach if last local my ne next our package print return sub unless until use while"},
	{names: "lua", enclosures: []enclosure{{open: "--[[", close: "]]", kind: Comment, multiline: true}, dashes, double, single},
		keywords: "and break do else elseif end for function goto if in local not or repeat return then until while"},
	{names: "r", enclosures: likeScript, joiners: ".",
		keywords: "break else for function if in next repeat return while", types: "TRUE FALSE NA NaN Inf"},
	{names: "julia jl", enclosures: []enclosure{hash, tripleDouble, double, character}, sigils: "@", capitalTypes: true,
		keywords: `begin break catch const continue do else elseif end export finally for function if import in let macro
			module mutable return struct try using where while`},
	{names: "matlab octave", enclosures: []enclosure{percent, double, single},
		keywords: "break case catch continue else elseif end for function if otherwise return switch try while"},
	{names: "elixir ex exs", enclosures: []enclosure{hash, tripleDouble, double, single}, sigils: "@:", capitalTypes: true,
		keywords: `after alias and case catch cond def defmacro defmodule defp defstruct do else end fn for if import in
			not or receive require rescue try unless use when with`},
	{names: "haskell hs elm purescript", capitalTypes: true, prefixCalls: true,
		enclosures: []enclosure{dashes, {open: "{-", close: "-}", kind: Comment, multiline: true}, double, character},
		keywords:   "as case class data deriving do else if import in instance let module newtype of qualified then type where"},
	{names: "ocaml ml fsharp fs f#", capitalTypes: true, prefixCalls: true,
		enclosures: []enclosure{slashes, {open: "(*", close: "*)", kind: Comment, multiline: true}, double, character},
		keywords:   "and begin do done else end for fun function if in let match module mutable of open rec then try type val when with"},
	{names: "lisp elisp emacs-lisp el scheme racket clojure clj", enclosures: []enclosure{semicolon, double},
		sigils: ":", joiners: "-/", prefixCalls: true,
		keywords: "cond def defcustom define defmacro defn defun defvar do fn if lambda let loop ns progn require setq unless when"},
	{names: "sh bash zsh ksh fish shell console shell-session", enclosures: []enclosure{hash, double, rawSingle},
		sigils: "$", joiners: "-./",
		keywords: `alias case cd do done echo elif else end esac eval exec exit export fi for function if in local printf
			read return set shift source sudo then trap unset until while`},
	{names: "powershell ps1 pwsh", sigils: "$", joiners: "-", anyCase: true, capitalTypes: true,
		enclosures: []enclosure{{open: "<#", close: "#>", kind: Comment, multiline: true}, hash, {open: `"`, close: `"`, kind: String}, rawSingle},
		keywords:   "break catch continue do else elseif finally for foreach function if in param return switch throw try while"},
	{names: "sql mysql postgres postgresql psql plsql sqlite tsql", anyCase: true,
		enclosures: []enclosure{dashes, slashStar, double, rawSingle},
		keywords: `add all alter and as asc begin between by case check column commit conflict constraint create cross
			default delete desc distinct do drop else end exists explain foreign from full group having if in index inner
			insert into is join key left like limit not offset on or order outer over partition primary references
			returning right rollback select set table then trigger union unique update using values view when where with`,
		types: "bigint blob boolean char date datetime decimal float int integer json jsonb numeric real serial text timestamp uuid varchar"},
	{names: "html htm xml svg xhtml plist vue svelte", tags: true,
		enclosures: []enclosure{{open: "<!--", close: "-->", kind: Comment, multiline: true}, double, single}},
	{names: "css scss sass less", enclosures: []enclosure{slashStar, {open: "//", kind: Comment, only: afterSpace}, double, single},
		sigils: ".#@$", joiners: "-", keys: ":", keywords: "important"},
	{names: "json jsonc json5 jsonl ndjson", enclosures: []enclosure{slashes, slashStar, double}, keys: ":"},
	{names: "yaml yml", enclosures: []enclosure{hash, double, rawSingle}, joiners: "-./", keys: ":"},
	{names: "toml ini cfg conf env dotenv properties gitconfig", joiners: "-.", keys: "=",
		enclosures: []enclosure{hash, semicolon, tripleDouble, double, rawSingle, {open: "[", close: "]", kind: Keyword, only: atLineStart}}},
	{names: "hcl terraform tf nix", enclosures: []enclosure{hash, slashStar, double}, joiners: "-", keys: "=",
		keywords: "data else for if import in inherit let locals module output provider rec resource terraform then variable with"},
	{names: "dockerfile docker containerfile", enclosures: likeScript, sigils: "$",
		keywords: "ADD ARG AS CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL RUN SHELL USER VOLUME WORKDIR"},
	{names: "makefile make mk cmake", enclosures: likeScript, sigils: "$", joiners: "-.", keys: ":=",
		keywords: "define else endef endif export if ifdef ifeq ifndef ifneq include"},
	{names: "protobuf proto graphql gql", enclosures: []enclosure{slashes, hash, tripleDouble, double}, sigils: "$@", capitalTypes: true,
		keywords: `enum fragment import input interface message mutation on oneof option optional package query repeated
			returns rpc service subscription syntax type union`,
		types: "bool bytes double float int32 int64 map string uint32 uint64"},
	{names: "latex tex", enclosures: []enclosure{percent}, sigils: `\`, prefixCalls: true},
	{names: "markdown md", prefixCalls: true,
		enclosures: []enclosure{{open: "#", kind: Keyword, only: atLineStart}, {open: "`", close: "`", kind: String, only: ifClosed}}},
	{names: "diff patch", enclosures: []enclosure{
		{open: "+", kind: Added, only: atLineStart}, {open: "-", kind: Removed, only: atLineStart},
		{open: "@@", kind: Type, only: atLineStart}, {open: " ", only: atLineStart}}},
}
