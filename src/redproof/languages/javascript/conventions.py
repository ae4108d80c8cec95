"""How JavaScript projects name their files, and how a stack trace looks."""

from redproof.model.conventions import Conventions

JAVASCRIPT_CONVENTIONS = Conventions(
    source_suffix=".js",
    type_stub_suffix=".flow",
    generated_endings=(".min.js", ".generated.ts", ".gen.ts"),
    package_marker="package.json",
    common_file_names=frozenset({"index.js", "index.ts", "index.tsx", "main.js", "main.ts"}),
    test_name_pattern=r"(.+[.\-_])?(test|spec)\.[cm]?[jt]sx?",
    test_set_up_file="setupTests.js",
    test_tools=("vitest", "jest"),
    main_manifests=("package.json",),
    other_manifests=("pnpm-workspace.yaml", "npm-shrinkwrap.json", "bun.lockb", "jsr.json", "deno.json*"),
    tooling=tuple(
        """tsconfig*.json jsconfig*.json biome.json* turbo.json nx.json lerna.json knip.json* typedoc.json
        vercel.json netlify.toml components.json gulpfile.* Gruntfile.* *.stories.* *.bench.*""".split()
    ),
    frame_patterns=(r"at (?:(?P<function>\S+) \()?(?P<path>[^\s()]+?):\d+:\d+\)?",),
    traceback_heading_pattern=r"Uncaught ",
    builtin_names=frozenset("Error TypeError RangeError ReferenceError SyntaxError Promise Object Array".split()),
)
