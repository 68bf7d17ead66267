"""The unit that Tantivy indexes and stores: a passage of a note, a pack of turns, or a table of the catalogue."""

import marshal
from typing import Any, NamedTuple

import tantivy

from mini_trellis.indexers.text.scripts import split_scripts
from mini_trellis.indexers.text.symbols import symbol_tokens
from mini_trellis.transcripts.compressed import compress, zstd

# What marshal can store: numbers, text, bytes, and plain tuples, lists and dictionaries of them. Each record
# converts itself to and from this form explicitly, so nothing else handles it.
Plain = Any

MARSHAL_VERSION = 4  # Every supported Python reads it.
DECODING_ERRORS = (zstd.ZstdError, ValueError, EOFError)


class Document(NamedTuple):
    """A document is stored whole, so a segment can be written again without the files that it came from."""

    tags: str  # The terms by which it is filtered and deleted, with spaces between them.
    details: Plain  # Whatever its indexer needs back besides the text.
    text: str = ""
    label: str | None = None  # A note's headings and path. With a label, single characters are indexed too.
    times: tuple[int, ...] = ()
    turns: tuple[int, ...] = ()
    searchable: bool = True
    plain: bool = True  # Set by `analyse`: the text has no accents or other forms that a search must fold.


def analyse(document: Document) -> tuple[Document, dict[str, str]]:
    """Returns the document as it is stored, and the text of each of its indexed fields."""
    if not (document.searchable and document.text):
        return document, {"tags": document.tags}
    words, grams, plain = split_scripts(document.text)
    fields = {"tags": document.tags, "words": words, "grams": grams, "symbols": " ".join(symbol_tokens(document.text))}
    if document.label is not None:
        fields["characters"] = grams
        fields["label_words"], fields["label_grams"], _ = split_scripts(document.label)
    return (document if plain == document.plain else document._replace(plain=plain)), fields


def encode(document: Document) -> tantivy.Document:
    """Makes the document that Tantivy indexes and stores."""
    document, fields = analyse(document)
    encoded = tantivy.Document()
    for field, text in fields.items():
        if text:
            encoded.add_text(field, text)
    for time in document.times:
        encoded.add_integer("time", time)
    for turn in document.turns:
        encoded.add_integer("turn", turn)
    encoded.add_bytes("data", compress(marshal.dumps(tuple(document), MARSHAL_VERSION)))
    return encoded


def decode(stored: tantivy.Document) -> Document:
    """Reads a document back. Damage raises one of `DECODING_ERRORS`, because each frame has a checksum."""
    return Document._make(marshal.loads(zstd.ZstdDecompressor().decompress(stored["data"][0])))
