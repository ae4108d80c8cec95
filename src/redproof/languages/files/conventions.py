"""The names of the files that describe or build a project, in the languages that redproof does not parse."""

from redproof.model.conventions import Conventions

_NO_FILE = "\0"  # no path can hold it

FILE_CONVENTIONS = Conventions(
    source_suffix=_NO_FILE,
    type_stub_suffix=_NO_FILE,
    generated_endings=(),
    package_marker=_NO_FILE,
    common_file_names=frozenset(),
    test_name_pattern=_NO_FILE,
    test_set_up_file="set-up file",
    test_tools=(),
    main_manifests=("pom.xml", "build.gradle", "build.gradle.kts", "Gemfile", "composer.json", "mix.exs", "build.sbt"),
    other_manifests=("settings.gradle*", "*.csproj", "*.sln", "*.gemspec", "pyproject.toml", "requirements*.txt"),
    tooling=("CMakeLists.txt", "GNUmakefile", "Rakefile", "gradlew*", "mvnw*", "phpunit.xml*"),
    frame_patterns=(),
    traceback_heading_pattern=_NO_FILE,
    builtin_names=frozenset(),
)
