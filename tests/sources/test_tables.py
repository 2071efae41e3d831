import pytest

import rejoinder
from rejoinder.errors import InputError
from rejoinder.thread import Post, Thread
from tests.sources.helpers import only, outline

POSTS = [("1", None, "Ban cars, now"), ("2", "1", '"No" way')]


@pytest.mark.parametrize(
    "content",
    [
        'id,parent,text\n1,,"Ban cars, now"\n2,1,"""No"" way"\n',
        'My survey;;\r\n\r\nComment ID;Reply to;Body;\r\n1;NULL;Ban cars, now;\r\n;;;\r\n2;1;"""No"" way";\r\n',
        'id\tparent_id\tcontent\n1\t0\tBan cars, now\n2\t1\t"No" way\n',
        'id\tparent_id\tcontent\n1\t\\N\tBan cars, now\n2\t1\t"""No"" way"\n'.encode("utf-16"),
        ',id,parent,text\n1,2,1.0,"""No"" way"\n0,1,,"Ban cars, now"\n',
        'id,parent_id,body,link_id\n1,,"Ban cars, now",t3_1\n2,t3_1,"""No"" way",t3_1\n',
        'id,parent,text,votes\n1,1,"Ban cars, now",4\n2,1,"""No"" way",3\nTotal,2,,7\n',
        [{"id": 1, "text": "Ban cars, now"}, {"id": 2, "replyTo": 1.0, "text": '"No" way', "type": "comment"}],
    ],
    ids=range(8),
)
def test_tables_as_people_save_them(saved, content):
    assert outline(only(saved("table", content))) == POSTS


def test_columns_can_be_named_by_flag(saved, cli):
    path = saved("t.csv", "Nr;Antwort auf;Kommentar;text\n1;;Ja;x\n2;1;Nein;y\n")
    flags = ["--id-column", "nr", "--parent-column", "Antwort auf", "--text-column", "Kommentar"]
    thread = Thread.model_validate_json(cli("convert", path, *flags, "-o", "-").stdout)
    assert outline(thread) == [("1", None, "Ja"), ("2", "1", "Nein")]


def test_comments_on_a_video_hang_from_its_title(saved):
    table = "video_id,title,id,parent,text\nv,Cars,1,,A\nv,Cars,2,,B\nv,Cars,3,9,C\nw,Bikes,1,,D\n"
    first, second = rejoinder.read(saved("t.csv", table))
    assert outline(first) == [("v", None, "Cars"), ("1", "v", "A"), ("2", "v", "B"), ("9", "v", ""), ("3", "9", "C")]
    assert (first.gaps[0].count, second.id) == (1, "w")


def test_an_ambiguous_date_is_kept_and_not_guessed(saved):
    notes = []
    thread = only(saved("t.csv", 'id,parent,text,date,likes\n1,,NA,01/02/2024,"1,200"\n'), on_note=notes.append)
    assert thread.posts == [Post(id="1", parent=None, text="NA", votes=1200, time_text="01/02/2024")]
    assert "line 2: '01/02/2024' is unclear" in notes[-1]


def test_the_csv_export_comes_back_with_its_predictions_still_marked(tmp_path):
    reply = Post(id="2", parent="1", text="@ann =1+1", polarity="attack", by="a-model", votes=-3)
    thread = Thread(id="t", posts=[Post(id="1", parent=None, text="'Tis so"), reply])
    rejoinder.write([thread], tmp_path / "t.csv")
    assert only(tmp_path / "t.csv") == thread


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,words\n1,A\n", "no text column among 'id', 'words'; name it with --text-column"),
        ("id,parent,text,Text\n1,,A,B\n", "two columns are called 'text'"),
        ("id,parent,text\n1,,A\n1,,B\n", "line 3: line 2 has the id '1' too, with another text"),
        ("id,parent,text\n1,2,A\n2,1,B\n", "line 2: .*cycle"),
        ("id,parent,text\n1.38E+18,,A\n", "line 2: the id 1.38E.18 has lost digits"),
        ('id,parent,text\n1,,"A\nB"\n2,1,No, thanks\n', "line 4: there are more cells than columns"),
        ('id,parent,text\n1,,"A\n2,1,B\n', "line 2: .*close the quote"),
        ("id,parent,text\n1,,A\nand more\n", "line 3: the row is cut short"),
        ("id,parent,text\n1,,A\n2,a,B\n3,b,C\n", "line 3: no parent in 'parent', such as 'a', is the id of a row"),
        ("id,parent,text\n", "no posts"),
    ],
    ids=range(10),
)
def test_an_unclear_table_is_an_error_that_names_the_line(saved, content, message):
    with pytest.raises(InputError, match=message):
        only(saved("t.csv", content))


def test_an_unknown_polarity_is_kept_and_named(saved):
    notes = []
    table = saved("t.csv", "id,parent,text,polarity\n1,,A,root\n2,1,B,Agree\n3,1,C,atack\n")
    _, agreeing, mistyped = only(table, on_note=notes.append).posts
    assert agreeing.polarity == "support"
    assert mistyped == Post(id="3", parent="1", text="C", polarity_text="atack")
    assert "line 4: 'atack' is unclear" in notes[-1]
