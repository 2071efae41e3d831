import csv
import io
import json
import zipfile
from datetime import datetime

import openpyxl
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

import rejoinder
from rejoinder.errors import InputError
from rejoinder.sources import read_stream
from rejoinder.thread import SOURCE, Post, Thread
from tests.sources.helpers import document, only, outline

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


def noted(source, **options):
    notes = []
    return list(rejoinder.read(source, on_note=notes.append, **options)), "\n".join(notes)


def test_a_guess_is_told_in_one_line_and_plain_names_in_none(saved):
    _, notes = noted(saved("t.csv", "id,reply_to,Name,body,ward\n1,,ann,A,x\n2,1,bo,B,y\n"))
    assert notes.endswith("read 'body' as text, 'Name' as author, 'id' as id, 'reply_to' as parent; left out 'ward'")
    assert noted(saved("t.csv", "id,parent,text\n1,,A\n2,1,B\n"))[1] == ""


def test_a_name_in_two_spellings_is_pointed_out(saved):
    assert "'ann' and 'ANN' count as two" in noted(saved("t.csv", "author,text\nann,A\nANN,B\n"))[1]


def test_reddits_text_is_cleaned_as_from_reddit(saved):
    table = "id,parent_id,author,body\nc1,t3_a,[deleted],[removed]\nc2,t1_c1,bo,&gt;A \\- B &amp; C\n"
    _, gone, quoting = only(saved("t.csv", table)).posts
    assert (gone.author, gone.text, gone.missing, quoting.text) == (None, "", "removed", "> A - B & C")


def test_a_retweet_is_not_its_senders_statement(saved):
    table = "tweet_id,username,text\n1,ann,A\\n\\nB &amp; C\n2,bo,RT @ann: A…\n"
    [thread], notes = noted(saved("t.csv", table))
    assert [post.text for post in thread.posts] == ["", "A\n\nB & C"]
    assert "left out 1 retweet" in notes


def test_one_post_about_a_tag_does_not_make_a_table_html(saved):
    table = "text\n" + "".join(f"Point {n}\n" for n in range(99)) + "Use <p> there\n"
    assert only(saved("t.csv", table)).posts[-1].text == "Use <p> there"


@pytest.mark.parametrize(
    "spelling",
    [
        *("45364.4375", "20240313103000", "1710325800000", "1.7103258E+09", "13/03/2024 10:30", "3/13/24 10:30 AM"),
        *("13.03.2024 10:30", "March 13, 2024 at 10:30am", "2024/03/13 11:30:00 AM GMT+1", "13-Mar-24 10:30"),
        *("Wed Mar 13 03:30:00 PDT 2024", "13 March 2024, 12:30 p.m. +02:00", "Mar 13 2024 12:30:00.25 AM -1000"),
        *("Mar 12, 2024 11:30 PM -11:00", "10:30 13 Mar 2024"),
    ],
)
def test_times_however_they_are_spelled(saved, spelling):
    assert only(saved("t.csv", f'id,parent,text,date\n1,,A,"{spelling}"\n')).posts[0].time == "2024-03-13T10:30:00Z"


def test_other_dates_of_a_column_settle_the_order_of_day_and_month(saved):
    table = "id,parent,text,date,time\n1,,A,01/02/2024,10:30\n2,1,B,13/02/2024,11:00\n3,1,C,2 days ago,\n4,1,D,7,\n"
    times = [post.time for post in only(saved("t.csv", table)).posts]
    assert times == ["2024-02-01T10:30:00Z", "2024-02-13T11:00:00Z", None, None]


def test_a_table_without_parents_is_one_flat_discussion_in_order_of_time(saved):
    [thread], notes = noted(saved("t.csv", "user,date,comment\nbo,2024-03-02,B\nann,2024-03-01,A\n"))
    assert thread.flat
    assert [(post.text, post.parent_by) for post in thread.posts] == [("", None), ("A", None), ("B", None)]
    assert "give the question or post with --opening" in notes


def test_answers_to_a_survey_stay_under_their_question(saved):
    path = saved("t.csv", "Name,Q3\nann,I need my car for work.\nbo,They should all go.\n")
    thread = only(path, opening="Should cars go?")
    assert (thread.title, thread.posts[0].text, thread.gaps) == ("Should cars go?", "Should cars go?", [])
    assert [post.parent_by for post in thread.posts[1:]] == [SOURCE, SOURCE]


def test_the_opening_fills_any_source_that_lacks_one_and_replaces_none(saved, cli):
    comment = {"id": "c", "link_id": "t3_a", "parent_id": "t3_a", "body": "No."}
    done = cli("convert", saved("RC.jsonl", [comment]), "--opening", "Ban cars", "-o", "-")
    assert outline(Thread.model_validate_json(done.stdout)) == [("t3_a", None, "Ban cars"), ("t1_c", "t3_a", "No.")]
    [thread], notes = noted(saved("d.jsonl", [document()]), opening="Ban cars")
    assert thread.posts[0].text == "Café"
    assert "was not used" in notes


def test_rows_without_a_parent_can_be_made_threads_or_comments(saved):
    path = saved("t.csv", "id,parent,text\n1,,A\n2,1,B\n3,,C\n4,3,D\n")
    assert [len(thread.posts) for thread in rejoinder.read(path)] == [2, 2]
    assert len(only(path, opening="Ban cars").posts) == 5
    path = saved("t.csv", "comment_id,parent,text\n1,,A\n2,1,B\n3,,C\n")
    assert "--thread-column 'comment_id'" in noted(path)[1]
    assert [len(thread.posts) for thread in rejoinder.read(path, columns={"thread": "comment_id"})] == [2, 1]


@pytest.mark.parametrize("parents", [("0", "u1", "u2"), ("", "u1", "u1")])
def test_parents_that_are_authors_are_refused_with_a_fix_that_works(saved, parents):
    path = saved("t.csv", "id,author,parent_id,body\nc1,u1,{},A\nc2,u2,{},B\nc3,u1,{},C\n".format(*parents))
    with pytest.raises(InputError, match=r"these are authors.*--parent-column none"):
        only(path)
    assert only(path, columns={"parent": "none"}).flat


def test_hundreds_of_lone_posts_are_refused_with_fixes_that_work(saved):
    path = saved("t.csv", "id,thread_id,text\n" + "".join(f"c{n},t{n},Point {n}\n" for n in range(200)))
    with pytest.raises(InputError, match=r"200 rows would each be a thread.*none.*--thread-column 'thread_id'"):
        only(path)
    assert len(only(path, columns={"thread": "none"}).posts) == 201
    assert len(list(rejoinder.read(path, columns={"thread": "thread_id"}))) == 200


def test_a_named_column_need_be_in_only_one_of_the_files(saved):
    paths = [saved("c.csv", "id,post_id,said\nc1,p1,No\n"), saved("p.csv", "id,title,text\np1,Cars,Ban them\n")]
    assert [post.text for post in only(paths, columns={"text": "said"}).posts] == ["Cars\n\nBan them", "No"]
    with pytest.raises(InputError, match="no column 'sad'"):
        only(paths[1], columns={"text": "sad"})


def test_a_folders_other_tables_are_skipped_and_named(saved, tmp_path):
    saved("comments.csv", "id,parent,text\n1,,A\n")
    saved("sources.tsv", "file\tnote\na.json\tcut to its first ten lines\n")
    saved("package.json", [{"name": "scraper", "description": "Gets the comments of a page."}])
    threads, notes = noted(tmp_path)
    assert len(threads) == 1
    assert "package.json" in notes and "sources.tsv" in notes


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbooks_sheets_are_joined(tmp_path):
    comments = [["Export"], [], ["id", "post_id", "body", "date"], [1, 1, "No.\nNever.", datetime(2024, 3, 1, 9)]]
    posts = [["id", "title"], [1, "Cars"]]
    [thread], notes = noted(workbook(tmp_path / "t.xlsx", About=[["Made"], [2024]], Posts=posts, Comments=comments))
    assert [(post.text, post.time) for post in thread.posts] == [
        ("Cars", None),
        ("No.\nNever.", "2024-03-01T09:00:00Z"),
    ]
    assert "sheet 'About': skipped" in notes


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["id", "parent", "text"], [1, None, "A\nB"], [1.38e18, 1, "C"]], "row 3: the id .* has lost digits"),
        ([["text"], *[[]] * 4000, {"XFD": "stray"}], "spans more than the limit"),
    ],
    ids=range(2),
)
def test_an_unclear_workbook_is_refused(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        only(workbook(tmp_path / "t.xlsx", Sheet=rows))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 99), min_size=1, max_size=12), st.randoms(), st.booleans())
def test_any_tree_survives_nesting_and_shuffling(picks, random, is_nested):
    posts = [{"id": "p0", "user": "u0", "body": "Point 0"}]
    parents = {"Point 0": None}
    for number, pick in enumerate(picks, 1):
        parent, post = posts[pick % number], {"id": f"p{number}", "user": f"u{number}", "body": f"Point {number}"}
        parents[post["body"]] = parent["body"]
        parent.setdefault("replies", []).append(post) if is_nested else post.update(parent=parent["id"])
        posts.append(post)
    content = io.StringIO()
    if is_nested:
        json.dump(posts[0], content)
    else:
        writer = csv.DictWriter(content, random.sample(["id", "user", "body", "parent"], 4), delimiter=";")
        writer.writeheader()
        writer.writerows(random.sample(posts, len(posts)))
    [thread] = read_stream(io.BytesIO(content.getvalue().encode()))
    texts = {post.id: post.text for post in thread.posts}
    assert {post.text: texts.get(post.parent) for post in thread.posts} == parents
    assert all(post.author[1:] == post.id[1:] for post in thread.posts)


def ods(path, rows, kind="spreadsheet"):
    """Each row is a count of repeats, and texts. Empty cells run to the edge, as LibreOffice writes them."""
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    row = '<table:table-row table:number-rows-repeated="{}">{}'
    row += '<table:table-cell table:number-columns-repeated="16000"/></table:table-row>'
    table = "".join(row.format(count, "".join(map(cell.format, texts))) for count, *texts in rows)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", f"application/vnd.oasis.opendocument.{kind}")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Sheet">{table}</table:table>')
    return path


def test_answers_as_a_json_list_an_old_workbook_or_an_open_one(saved, tmp_path):
    answers = ["I need mine, for work.", "They should all go.", "Only at night."]
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet")
    for at, answer in enumerate(answers):
        sheet.write(at, 0, answer)
    book.save(tmp_path / "a.xls")
    files = [
        saved("a.json", json.dumps(answers)),
        saved("a", json.dumps([*answers, None], indent=1)),
        tmp_path / "a.xls",
    ]
    files.append(ods(tmp_path / "a.ods", [*([1, answer] for answer in answers), [1_000_000]]))
    expected = only(saved("a.csv", "\n".join(answers)), opening="Should cars go?")
    assert [post.text for post in expected.posts[1:]] == answers
    for path in files:
        assert only(path, opening="Should cars go?").posts == expected.posts


def test_what_only_resembles_those_is_refused(saved, tmp_path):
    rows = [["Oda K", "I need mine, for work."], ["Pim R", "They should all go."]]
    for path, message in [
        (saved("ids.json", '["1201", "1202"]'), "no text column"),
        (saved("rows.json", json.dumps(rows)), "no known format"),
        (saved("rows.jsonl", rows), "line 2, item 1: these lists may be rows"),
        (saved("a.doc", b"\xd0\xcf\x11\xe0" + bytes(600)), "locked, damaged or no workbook"),
        (ods(tmp_path / "a.odt", [], "text"), "is no workbook"),
        (ods(tmp_path / "a.ods", [[1_000_000], [1, *"x" * 60]]), "spans more than the limit"),
    ]:
        with pytest.raises(InputError, match=message):
            only(path)
