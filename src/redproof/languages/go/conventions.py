"""How Go projects name their files, and how a goroutine's stack looks."""

from redproof.model.conventions import Conventions

GO_CONVENTIONS = Conventions(
    source_suffix=".go",
    type_stub_suffix="/",  # Go has no such files, and no suffix is a slash
    generated_endings=(".pb.go", "_gen.go", "_generated.go", "_string.go"),
    package_marker="doc.go",
    common_file_names=frozenset({"main.go", "doc.go", "main_test.go", "export_test.go"}),
    test_name_pattern=r".+_test\.go",
    test_set_up_file="main_test.go",
    test_tools=("go test",),
    main_manifests=("go.mod",),
    other_manifests=("go.sum", "go.work", "go.work.sum"),
    tooling=("staticcheck.conf", "revive.toml", "goreleaser.y*ml", "buf.*y*ml"),
    frame_patterns=(r"^\s*(?P<path>\S+\.go):\d+(?P<function>)",),
    traceback_heading_pattern=r"goroutine \d+ \[",
    builtin_names=frozenset("append cap close copy delete error len make new nil panic recover".split()),
)
