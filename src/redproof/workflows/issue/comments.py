"""What an issue and its comments ask for."""

import re
from dataclasses import dataclass
from itertools import islice

from redproof.issue.criteria.parser import Document, numbered
from redproof.model.issue import BODY, TITLE, Criterion, Issue, Source

_MOST_INFERRED = 5


@dataclass(frozen=True)
class Discussion:
    """`documents` are the sources that may state criteria, by id."""

    sources: list[Source]
    documents: dict[str, Document]
    explicit: list[Criterion]
    inferred: list[Criterion]
    notes: list[str]


def read_discussion(issue: Issue) -> Discussion:
    sources = [Source(TITLE, "issue", "the title", issue.title), Source(BODY, "issue", "the description", issue.body)]
    documents = {TITLE: Document(issue.title, TITLE), BODY: Document(issue.body, BODY)}
    notes = []
    for number, comment in enumerate(issue.comments, 1):
        source_id = f"comment-{number}"
        document = Document(_own_words(comment.body), source_id)
        if comment.role == "other":
            sources.append(Source(source_id, "bystander", "a comment", comment.body))
            if document.explicit():
                notes.append(f"{source_id} proposes criteria. Only those of the author and of maintainers count.")
        else:
            sources.append(
                Source(
                    source_id,
                    "comment",
                    f"a comment by {'the author' if comment.role == 'author' else 'a maintainer'}",
                    comment.body,
                )
            )
            documents[source_id] = document
    stating = [document for source_id, document in documents.items() if source_id != TITLE]
    explicit = numbered(criterion for document in stating for criterion in document.explicit())
    guesses = (criterion for document in [*stating, documents[TITLE]] for criterion in document.inferred())
    inferred = [] if explicit else numbered(islice(guesses, _MOST_INFERRED))
    return Discussion(sources, documents, explicit, inferred, notes)


def _own_words(comment: str) -> str:
    """A reply's quotation is someone else's text."""
    return re.sub(r"(?m)^ {0,3}>(?!>> ).*", "", comment)
