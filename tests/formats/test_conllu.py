import itertools
from dataclasses import replace

import conllu as reference
import networkx as nx
import pytest

from subevent_core import InputError, formats
from subevent_core.formats import conllu
from subevent_core.formats.annotation import trees

TREEBANK = """\
# newdoc id = uno
# sent_id = 1
# text = Salió  del puerto.
1\tSalió\tsalir\tVERB\t_\tMood=Ind\t0\troot\t0:root\t_
2-3\tdel\t_\t_\t_\t_\t_\t_\t_\t_
2\tde\tde\tADP\t_\t_\t4\tcase\t_\t_
3\tel\tel\tDET\t_\t_\t4\tdet\t_\t_
4\tpuerto\tpuerto\tNOUN\t_\t_\t1\tobl\t_\tSpaceAfter=No
4.1\tva\tir\tVERB\t_\t_\t_\t_\t1:conj\t_
5\t.\t.\tPUNCT\t_\t_\t1\tpunct\t_\t_

# newdoc
1\tLlovió\tllover\tVERB\t_\t_\t0\troot\t_\t_

1\tMucho\tmucho\tADV\t_\t_\t2\tadvmod\t_\t_
2\tnevó\tnevar\tVERB\t_\t_\t0\troot\t_\tNote=x

"""


def read(content):
    return formats.read_bytes(content.encode(), "es.conllu")


def test_documents_texts_and_contractions_are_honoured():
    first, second = read(TREEBANK)
    assert (first.id, first.text, second.id) == ("uno", "Salió  del puerto.\n", "es-2")
    assert [(w.text, first.text[w.start : w.end], w.head) for w in first.words[:3]] == [
        ("Salió", "Salió", None),
        ("de", "del", 3),
        ("el", "del", 3),
    ]
    assert [(w.sentence, w.head) for w in second.words] == [(0, None), (1, 2), (1, None)]
    assert read(TREEBANK.replace("\n", "\r\n").rstrip()) == [first, second]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\t2\tadvmod", "\t0\tadvmod", "line 15: the sentence has 2 roots"),
        ("0\troot\t_\tNote", "1\troot\t_\tNote", "line 15: the heads form a cycle"),
        ("\t2\tadvmod", "\t7\tadvmod", "outside its sentence"),
        ("\t2\tadvmod", "\t_\tadvmod", "word 1 has the head '_'"),
        ("del puerto", "del barco", "`# text` has 'barco.'"),
        ("_\n\n1\tMucho", "_\n1\tMucho", "line 14: 1 stands where word 2 belongs"),
        ("1\tMucho\t", "1 Mucho ", "line 15: .*ten columns"),
    ],
)
def test_what_is_not_one_tree_a_sentence_is_refused(old, new, cause):
    with pytest.raises(InputError, match=f"^es.conllu, .*{cause}"):
        read(TREEBANK.replace(old, new))


def test_the_tree_check_agrees_with_networkx_on_every_small_case():
    for heads in itertools.product([None, *range(4)], repeat=4):
        graph = nx.DiGraph((head, word) for word, head in enumerate(heads) if head is not None)
        graph.add_nodes_from(range(4))
        if nx.is_arborescence(graph):
            trees.check_tree(heads)
        else:
            with pytest.raises(InputError):
                trees.check_tree(heads)


def test_written_trees_read_back_equal():
    first, _ = read(TREEBANK.replace("  ", " "))
    assert read(conllu.write(first)) == [first]


def test_parse_keeps_everything_but_the_heads(run, tmp_path):
    broken = TREEBANK.replace("\t2\tadvmod", "\t0\tadvmod")
    (tmp_path / "es.conllu").write_text(broken, "utf-8")
    result = run("parse", "es.conllu")

    def other_columns(content):
        return [line.split("\t")[:6] + line.split("\t")[8:] for line in content.split("\n")]

    assert other_columns(result.stdout) == other_columns(TREEBANK)
    assert all(document.parsed for document in read(result.stdout))


def test_parse_writes_text_as_conllu_that_another_library_reads(run, lens):
    text = "The storm didn't stop.\r\nWaves flooded the harbour."
    output = run("parse", "-", input=text.encode()).stdout
    sentences = reference.parse(output)
    assert [s.metadata["text"] for s in sentences] == text.split("\r\n")
    assert all(sentence.to_tree() for sentence in sentences)

    def tree(document):
        return [replace(word, start=0, end=0) for word in document.words]

    assert tree(read(output)[0]) == tree(lens.parse(text))
