"""What an issue and its comments ask for."""

import re
from dataclasses import dataclass
from itertools import islice

from redproof.issue.criteria.parser import Document, numbered
from redproof.languages.registry import LANGUAGES
from redproof.model.issue import BODY, TITLE, CitableSource, Criterion, Issue

_MOST_INFERRED = 5


@dataclass(frozen=True)
class Discussion:
    """An issue's title, description and comments, and the criteria in them."""

    sources: list[CitableSource]
    documents: dict[str, Document]  # the sources that may state criteria, by id
    explicit: list[Criterion]
    inferred: list[Criterion]  # empty if there are explicit ones
    notes: list[str]

    @property
    def trusted_text(self) -> str:
        """The description, and the comments of the author and of maintainers."""
        return "\n".join(source.text for source in self.sources if source.id != TITLE and source.kind != "bystander")


def read_discussion(issue: Issue) -> Discussion:
    """Read the criteria in an issue and its comments. Only those of the author and of maintainers count."""
    conventions = LANGUAGES["python"].conventions
    sources = [
        CitableSource(TITLE, "issue", "the title", issue.title),
        CitableSource(BODY, "issue", "the description", issue.body),
    ]
    documents = {source.id: Document(source.text, source.id, conventions) for source in sources}
    notes = []
    for number, comment in enumerate(issue.comments, 1):
        source_id = f"comment-{number}"
        document = Document(_without_quotations(comment.body), source_id, conventions)
        if comment.role == "other":
            sources.append(CitableSource(source_id, "bystander", "a comment", comment.body))
            if document.explicit():
                notes.append(f"{source_id} proposes criteria. Only those of the author and of maintainers count.")
        else:
            writer = "the author" if comment.role == "author" else "a maintainer"
            sources.append(CitableSource(source_id, "comment", f"a comment by {writer}", comment.body))
            documents[source_id] = document
    bodies = [document for source_id, document in documents.items() if source_id != TITLE]
    explicit = numbered(criterion for document in bodies for criterion in document.explicit())
    guesses = (criterion for document in [*bodies, documents[TITLE]] for criterion in document.inferred())
    inferred = [] if explicit else numbered(islice(guesses, _MOST_INFERRED))
    return Discussion(sources, documents, explicit, inferred, notes)


def _without_quotations(comment: str) -> str:
    """The comment with its `>` lines blanked, as they are someone else's text."""
    return re.sub(r"(?m)^ {0,3}>(?!>> ).*", "", comment)
