import pytest

from fairnb.messages import InputError
from fairnb.tables import encoding, read_text

PROMISED = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
TEXTS = [
    "user,title\n1,Heat\n",
    "user,title\n1,Amélie\n",
    "job;pay\nA;52 000 €\nB;£4\nC;½\n",
    "user,reply\n1,Léon\x1b[0m\n\x1a",
    "user,reply\n1,<meta charset=cp1252> “Größe”\n",
]


@pytest.mark.parametrize("name", PROMISED)
def test_text_reads_back_in_every_encoding_that_we_promise(tmp_path, name):
    wide = (
        [] if name == "cp1252" else ["user,title\n1,★★★½ 😀\n", "user,title\n1,千と千尋の神隠し\n"]
    )
    for text in TEXTS + wide:
        for ending in ("", "\n"):  # an even number of bytes could also be UTF-16
            (tmp_path / "mine.csv").write_bytes((text + ending).encode(name))
            assert read_text(tmp_path / "mine.csv") == text + ending


@pytest.mark.parametrize("name", PROMISED)
def test_a_long_file_is_read_wherever_its_sample_ends(tmp_path, monkeypatch, name):
    monkeypatch.setattr(encoding, "_SAMPLE_BYTES", 64)
    for length in range(50, 66):
        text = "é" + "a" * length + ("é" if name == "cp1252" else "é😀") + "\né\n" * 40
        (tmp_path / "mine.csv").write_bytes(text.encode(name))
        assert read_text(tmp_path / "mine.csv") == text


def table(names):
    return "id,name\n" + "".join(f"{i},{name}\n" for i, name in enumerate(names.split()))


@pytest.mark.parametrize(
    "content",
    [
        b"user\n\x81\x8d\n",
        "title\nСталкер\n".encode("cp1251"),
        table("Νοσοκόμα Οδηγός").encode("cp1253"),
        table("千と千尋の神隠し").encode("cp932"),
        table("Irène Hélène François Noël Léa").encode("mac_roman"),
        table("Müller Größe Jürgen Weiß Käthe").encode("cp850"),
        "name,sex\nYılmaz,Kadın\n".encode("cp1254"),
        "name\nJosé\nGüneş\n".encode("cp1254"),
        "name\nŠarūnas\nŽemaitė\n".encode("cp1257"),
        "title\nAmélie\n".encode() + "Léon\n".encode("cp1252"),
    ],
)
def test_bytes_in_no_encoding_that_we_promise_are_refused(tmp_path, content):
    (tmp_path / "mine.csv").write_bytes(content)
    with pytest.raises(InputError, match="mine.csv is not text.*Save it as UTF-8"):
        read_text(tmp_path / "mine.csv")


@pytest.mark.parametrize(
    "name",
    ["Michał", "Łódź", "Wałęsa", "Gdańsk", "Dvořák", "Věra", "Kovač", "Ivić", "Erdős", "Iaşi"]
    + ["Nő", "Győző"],
)
def test_windows_1250_is_not_taken_for_1252(tmp_path, name):
    (tmp_path / "mine.csv").write_bytes(f"id,name\n1,{name}\n".encode("cp1250"))
    with pytest.raises(InputError, match=f"ambiguous.*'{name}' in Windows-1250. Save it as UTF-8"):
        read_text(tmp_path / "mine.csv")


@pytest.mark.parametrize(
    "names",
    [
        "Michał Anna Paweł Małgorzata Łukasz Piotr Elżbieta",
        "Řidič Učitel Lékař Účetní Kuchař Prodavačka",
        "Gergő Anna László Enikő Győző Éva",
        "Kovač Horvat Babić Marić Knežević",
    ],
)
def test_a_table_in_windows_1250_is_refused(tmp_path, names):
    (tmp_path / "mine.csv").write_bytes(table(names).encode("cp1250"))
    with pytest.raises(InputError, match="mine.csv is ambiguous.*Save it as UTF-8"):
        read_text(tmp_path / "mine.csv")


def test_western_words_at_the_same_bytes_are_read_even_alone(tmp_path):
    words = "Søren Bøe Færøerne Irène Noël cœur Muñoz ¿Qué São Camões maçã você è così più Þór"
    words = f"{words} Guðrún cm³ £5 £m 1º NºCliente 2ª ¼ ¥500 Müller Tõnu Põlva fonètic".split()
    words += ["Paris–Texas", "it’s"]
    tables = [table(f"Nurse Teacher Driver {word}") for word in words]
    together = " ".join([*words, "Martìnez"])
    for text in (*words, *tables, together, table(together)):
        (tmp_path / "mine.csv").write_bytes(text.encode("cp1252"))
        assert read_text(tmp_path / "mine.csv") == text
