"""One small discussion in the shapes that scrapers, blogs and spreadsheets give it. All are made up."""

import json

A, B, C = "No way.", "Why not?", "Good plan."
COMMENTS = f"(pim: {A} (rue: {B}), sol: {C})"
ROOTLESS = f"- {COMMENTS}"
TITLED = f"Cars {COMMENTS}"
UNTITLED = f"oda: Ban them. {COMMENTS}"
WHOLE = f"oda: Cars / Ban them. {COMMENTS}"
FLAT = f"- (pim: {A}, rue: {B}, sol: {C})"
SECOND = "tam: Bikes / Fund them. (uma: Yes please.)"
REDDIT = "https://www.reddit.com/r/town/comments"


def table(*rows):
    return "\n".join(rows) + "\n"


def nested(make, key="replies"):
    """The comments, each made by `make(number, author, text)`, with the reply inside the first."""
    return [make(1, "pim", A) | {key: [make(2, "rue", B)]}, make(3, "sol", C)]


def listed(make):
    """The comments, each made by `make(number, parent's number, author, text)`."""
    return [make(1, None, "pim", A), make(2, 1, "rue", B), make(3, None, "sol", C)]


def said(number, author, text):
    return {"author": author, "body": text}


def quoted(value):
    return '"' + str(value).replace('"', '""') + '"'


# By name: the files, and the threads that they hold.
EXPORTS = {
    "praw, posts repeated": (
        table(
            ",post_id,post_title,post_text,post_author,post_score,comment_id,parent_id,comment_author,comment_body",
            f"0,aa1,Cars,Ban them.,oda,9,c1,t3_aa1,pim,{A}",
            f"1,aa1,Cars,Ban them.,oda,9,c2,t1_c1,rue,{B}",
            f"2,aa1,Cars,Ban them.,oda,9,c3,t3_aa1,sol,{C}",
            "3,aa2,Bikes,Fund them.,tam,1,c4,t3_aa2,uma,Yes please.",
            "4,aa3,Trams,Lay them.,vic,1,,,,",
        ),
        [WHOLE, SECOND, "vic: Trams / Lay them."],
    ),
    "praw, plain names for the post": (
        table(
            "id,title,selftext,author,score,comment_id,comment_parent_id,comment_author,comment_body,comment_score",
            f"aa1,Cars,Ban them.,oda,9,c1,t3_aa1,pim,{A},1",
            f"aa1,Cars,Ban them.,oda,9,c2,t1_c1,rue,{B},2",
            f"aa1,Cars,Ban them.,oda,9,c3,t3_aa1,sol,{C},3",
            "aa2,Bikes,Fund them.,tam,1,c4,t3_aa2,uma,Yes please.,1",
        ),
        [WHOLE, SECOND],
    ),
    "praw, no thread column": (
        table("id,parent_id,author,body", f"c1,t3_aa1,pim,{A}", f"c2,t1_c1,rue,{B}", f"c3,t3_aa1,sol,{C}"),
        [ROOTLESS],
    ),
    "praw, two files": (
        {
            "comments.csv": table(
                "comment_id,comment_parent_id,comment_author,comment_body,comment_link_id",
                f"c1,t3_aa1,pim,{A},t3_aa1",
                f"c2,t1_c1,rue,{B},t3_aa1",
                f"c3,t3_aa1,sol,{C},t3_aa1",
            ),
            "top.csv": table("Title,Post Text,ID,Author,Total Comments", "Cars,Ban them.,aa1,oda,3"),
        },
        [WHOLE],
    ),
    "reddit's posts, a scraper's comments": (
        {
            "a.json": [{"id": "aa1", "subreddit": "town", "title": "Cars", "selftext": "Ban them.", "author": "oda"}],
            "b.json": listed(lambda n, p, *it: said(n, *it) | {"id": f"c{n}", "post_id": "aa1", "parent": p and "c1"}),
        },
        [WHOLE],
    ),
    "RedditExtractoR": (
        {
            "comments.csv": table(
                "url,author,date,timestamp,score,upvotes,comment,comment_id",
                *(f"{REDDIT}/aa1/cars/,{row}" for row in (f"pim,NA,NA,1,1,{A},1", f"rue,NA,NA,1,1,{B},1_1")),
                f"{REDDIT}/aa1/cars/,sol,NA,NA,1,1,{C},2",
                f"{REDDIT}/aa2/bikes/,uma,NA,NA,1,1,Yes please.,1",
            ),
            "threads.csv": table(
                "url,author,title,text,subreddit,comments",
                f"{REDDIT}/aa1/cars/,oda,Cars,Ban them.,town,3",
                f"{REDDIT}/aa2/bikes/,tam,Bikes,Fund them.,town,1",
            ),
        },
        [WHOLE, SECOND],
    ),
    "RedditExtractoR, old": (
        table(
            "id,structure,author,user,comment,title,post_text,URL",
            f"1,1,oda,pim,{A},Cars,Ban them.,{REDDIT}/aa1/",
            f"2,1_1,oda,rue,{B},Cars,Ban them.,{REDDIT}/aa1/",
            f"3,2,oda,sol,{C},Cars,Ban them.,{REDDIT}/aa1/",
        ),
        [WHOLE],
    ),
    "reddit, the thread only in the permalink": (
        table(
            "type,id,subreddit.name,permalink,body,author",
            f"comment,c1,town,{REDDIT}/aa1/cars/c1/,{A},pim",
            f"comment,c2,town,{REDDIT}/aa1/cars/c2/,{B},rue",
            f"comment,c3,town,{REDDIT}/aa1/cars/c3/,{C},sol",
            f"comment,c4,town,{REDDIT}/aa2/bikes/c4/,Yes please.,uma",
        ),
        [FLAT, "- (uma: Yes please.)"],
    ),
    "apify, reddit": (
        [
            {"id": "t3_aa1", "username": "oda", "title": "Cars", "body": "Ban them.", "dataType": "post"},
            *listed(
                lambda n, p, author, text: {
                    "id": f"t1_c{n}",
                    "parsedId": f"c{n}",
                    "postId": "t3_aa1",
                    "parentId": "t1_c1" if p else "t3_aa1",
                    "username": author,
                    "body": text,
                    "html": f"&lt;p&gt;{text}",
                    "dataType": "comment",
                }
            ),
        ],
        [WHOLE],
    ),
    "communalytic": (
        table(
            "id,date,author,title,text,comment_on,type,submission_id",
            "aa1,2024-03-01,oda,Cars,Ban them.,,Submission,aa1",
            f"c1,2024-03-01,pim,,{A},aa1,Comment,aa1",
            f"c2,2024-03-01,rue,,{B},c1,Reply,aa1",
            f"c3,2024-03-01,sol,,{C},aa1,Comment,aa1",
        ),
        [WHOLE],
    ),
    "the post beside its comments": (
        {
            "settings": {"n": 3},
            "data": {
                "submission_metadata": {"title": "Cars", "selftext": "Ban them.", "author": "oda"},
                "comments": nested(said),
            },
        },
        [WHOLE],
    ),
    "nested, no ids": (
        [
            {"title": "Cars", "body": "Ban them.", "author": "oda", "comments": nested(said)},
            {"title": "Bikes", "body": "Fund them.", "author": "tam", "comments": [said(1, "uma", "Yes please.")]},
        ],
        [WHOLE, SECOND],
    ),
    "top-level comments, nested": (nested(lambda n, *it: said(n, *it) | {"id": n}), [ROOTLESS]),
    "top-level comments with children": (nested(lambda n, *it: said(n, *it) | {"id": n}, "children"), [ROOTLESS]),
    "two lists": (
        {
            "posts": [{"id": 1, "title": "Cars", "body": "Ban them.", "author": "oda"}],
            "comments": listed(lambda n, p, *it: said(n, *it) | {"id": n, "postId": 1, "parentId": p}),
            "users": [{"id": 1, "name": "oda", "description": "I walk."}],
        },
        [WHOLE],
    ),
    "keyed by id": (
        {
            "aa1": {
                "title": "Cars",
                "text": "Ban them.",
                "author": "oda",
                "comments": {
                    f"c{it['n']}": it for it in listed(lambda n, p, *it: said(n, *it) | {"n": n, "parent": p and "c1"})
                },
            }
        },
        [WHOLE],
    ),
    "keyed by title": (
        {"Cars": nested(said)} | {"Bikes too": [said(1, "uma", "Yes.")], "Trams too": []},
        [TITLED, "Bikes too (uma: Yes.)", "Trams too"],
    ),
    "youtube data tools": (
        table(
            "id\treplyCount\tlikeCount\tauthorName\ttext\tauthorChannelId\tisReply\tisReplyTo\tisReplyToName",
            f"Ug1\t1\t0\tpim\t{A}\tUC1\t0\t\t",
            f"Ug1.r\t\t0\true\t{B}\tUC2\t1\tUg1\tpim",
            f"Ug3\t0\t0\tsol\t{C}\tUC3\t0\t\t",
        ),
        [ROOTLESS],
    ),
    "youtube, the parent in the id": (
        table("cid,text,author", f"Ug-1_a,{A},pim", f"Ug-1_a.9-x,{B},rue", f"Ug-3_b,{C},sol"),
        [ROOTLESS],
    ),
    "replies in columns of their own": (
        table(
            "id,user,commentText,hasReplies,replies.id,replies.user,replies.commentText",
            f"Ug1,pim,{A},true,,,",
            f",,,,Ug1.r,rue,{B}",
            f"Ug3,sol,{C},false,,,",
        ),
        [ROOTLESS],
    ),
    "a comment beside each reply": (
        table("Name,Comment,Reply Author,Reply", f"pim,{A},rue,{B}", f"pim,{A},uma,Yes.", f"sol,{C},,"),
        [f"- (pim: {A} (rue: {B}, uma: Yes.), sol: {C})"],
    ),
    "comments and replies in two files": (
        {
            "comments.csv": table("comment_id,author,comment_text", f"1,pim,{A}", f"3,sol,{C}"),
            "replies.csv": table("reply_id,comment_id,author,reply_text", f"1,1,rue,{B}"),
        },
        [ROOTLESS],
    ),
    "videos and their comments": (
        {
            "comments.csv": table("video_id,comment_text,author", f"v1,{A},pim", f"v1,{B},rue"),
            "videos.csv": table("video_id,title,description,channel", "v1,Cars,Ban them.,TV", "v2,Bikes,,TV"),
        },
        [f"Cars / Ban them. (pim: {A}, rue: {B})", "Bikes"],
    ),
    "apify, facebook": (
        nested(
            lambda n, author, text: {
                "facebookUrl": "https://fb.example/p/1",
                "commentUrl": f"https://fb.example/p/1?comment_id={n}",
                "id": f"Y29t{n}",
                "text": text,
                "profileName": author,
                "profileId": n,
                "postTitle": "Cars",
            },
            "comments",
        ),
        [TITLED],
    ),
    "apify, as CSV": (
        table(
            "id,ownerUsername,postUrl,replies/0/id,replies/0/ownerUsername,replies/0/text,text",
            f"171,pim,https://ig.example/p/1/,172,rue,{B},{A}",
            f"173,sol,https://ig.example/p/1/,,,,{C}",
        ),
        [ROOTLESS],
    ),
    "facebook-scraper, through pandas": (
        table(
            "post_id,text,post_text,username,comments,comments_full",
            "10,Ban them.,Ban them.,oda,3,"
            + quoted(
                nested(lambda n, who, text: {"commenter_name": who, "comment_text": text, "comment_time": "T"})
            ).replace("'T'", "datetime.datetime(2024, 3, 1, 0, 0)"),
        ),
        [UNTITLED],
    ),
    "graph api": (
        {
            "data": [
                {
                    "id": "9_1",
                    "message": A,
                    "from": {"name": "pim"},
                    "comments": {"data": [{"id": "9_2", "message": B, "from": {"name": "rue"}}]},
                },
                {"id": "9_3", "message": C, "from": {"name": "sol"}, "message_tags": [{"name": "x"}]},
            ],
            "paging": {"next": "https://fb.example"},
        },
        [ROOTLESS],
    ),
    "netvizz": (
        table(
            "position,post_id,post_by,post_text,comment_id,comment_by,is_reply,comment_message",
            f"0_0,9_9,oda,Ban them.,9_1,pim,0,{A}",
            f"0_1,9_9,oda,Ban them.,9_2,rue,1,{B}",
            f"0_2,9_9,oda,Ban them.,9_3,sol,0,{C}",
        ),
        [UNTITLED],
    ),
    "numbered in unnamed columns": (
        table(
            "Source URL,https://fb.example/p/1",
            "",
            ",,Name,Date,Likes,Comment",
            f"1,,pim,,1,{A}",
            f",1-1,rue,,1,{B}",
            f"2,,sol,,1,{C}",
        ),
        [ROOTLESS],
    ),
    "instagram": (
        [
            {
                "id": "9",
                "type": "Image",
                "caption": "Ban them.",
                "ownerUsername": "oda",
                "hashtags": ["a b"],
                "latestComments": nested(lambda n, who, text: {"id": n, "text": text, "owner": {"username": who}}),
            }
        ],
        [UNTITLED],
    ),
    "graphql edges": (
        {
            "comments": {
                "edges": [
                    {
                        "node": {
                            "text": A,
                            "owner": {"username": "pim"},
                            "edge_threaded_comments": {"edges": [{"node": {"text": B, "owner": {"username": "rue"}}}]},
                        }
                    },
                    {"node": {"text": C, "owner": {"username": "sol"}}},
                ]
            }
        },
        [ROOTLESS],
    ),
    "tiktok": (
        {
            "comments": listed(
                lambda n, p, who, text: {
                    "cid": f"7000000{n}",
                    "aweme_id": "7999",
                    "text": text,
                    "reply_id": "70000001" if p else "0",
                    "reply_to_reply_id": "0",
                    "user": {"nickname": "N", "unique_id": who},
                }
            )
        },
        [ROOTLESS],
    ),
    "the video as the parent": (
        table("id,video_id,parent_comment_id,text,username", f"1,9,9,{A},pim", f"2,9,1,{B},rue", f"3,9,9,{C},sol"),
        [ROOTLESS],
    ),
    "disqus api": (
        {
            "code": 0,
            "response": listed(
                lambda n, p, who, text: {
                    "id": str(n),
                    "parent": p,
                    "thread": "77",
                    "message": f"<p>{text}</p>",
                    "raw_message": text,
                    "author": {"name": who.title(), "username": who},
                    "isSpam": False,
                    "media": [],
                }
            ),
        },
        [ROOTLESS],
    ),
    "disqus export": (
        '<?xml version="1.0"?><disqus xmlns="urn:d" xmlns:dsq="urn:i"><category dsq:id="1"><title>General</title>'
        '</category><thread dsq:id="77"><id/><title>Cars</title><message/><author><name>oda</name></author></thread>'
        + "".join(
            listed(
                lambda n, p, who, text: (
                    f'<post dsq:id="{n}"><id/><message><![CDATA[<p>{text}</p>]]></message><isSpam>false</isSpam>'
                    f'<author><name>{who}</name></author><thread dsq:id="77"/>'
                    + ('<parent dsq:id="1"/>' if p else "")
                    + "</post>"
                )
            )
        )
        + '<post dsq:id="4"><message>Buy pills</message><isSpam>true</isSpam><thread dsq:id="77"/></post></disqus>',
        [f"oda: Cars {COMMENTS}"],
    ),
    "wordpress export": (
        '<?xml version="1.0"?><rss xmlns:wp="urn:w" xmlns:dc="urn:dc" xmlns:content="http://x.example/content/">'
        "<channel><title>A blog</title><description>My blog.</description><item><title>Cars</title>"
        "<dc:creator>oda</dc:creator><content:encoded>Ban them.</content:encoded><wp:post_id>1</wp:post_id>"
        "<wp:post_parent>0</wp:post_parent>"
        + "".join(
            listed(
                lambda n, p, who, text: (
                    f"<wp:comment><wp:comment_id>{n}</wp:comment_id><wp:comment_author>{who}</wp:comment_author>"
                    f"<wp:comment_content>{text}</wp:comment_content>"
                    f"<wp:comment_parent>{p or 0}</wp:comment_parent></wp:comment>"
                )
            )
        )
        + "</item></channel></rss>",
        [WHOLE],
    ),
    "wordpress table": (
        table(
            "comment_ID,comment_post_ID,comment_author,comment_author_email,comment_content,comment_approved,"
            "comment_parent,user_id",
            f"1,1,pim,p@x.example,{A},1,0,0",
            f"2,1,rue,r@x.example,{B},1,1,0",
            f"3,1,sol,s@x.example,{C},1,0,0",
            "4,1,bot,b@x.example,Buy pills,spam,0,0",
        ),
        [ROOTLESS],
    ),
    "wordpress api": (
        listed(
            lambda n, p, who, text: {
                "id": n,
                "post": 1,
                "parent": p or 0,
                "author": 0,
                "author_name": who,
                "content": {"rendered": f"<p>{text}</p>\n"},
                "type": "comment",
                "link": f"https://b.example/a#comment-{n}",
            }
        ),
        [ROOTLESS],
    ),
    "a newspaper": (
        table(
            "commentID,userID,userDisplayName,commentBody,parentID,parentUserDisplayName,depth,articleID",
            f"11.0,5,pim,{A},,,1,nyt://article/a",
            f"12.0,6,rue,{B},11.0,pim,2,nyt://article/a",
            f"13.0,7,sol,{C},,,1,nyt://article/a",
        ),
        [ROOTLESS],
    ),
    "lemmy": (
        {
            "comments": listed(
                lambda n, p, who, text: {
                    "comment": {"id": n, "post_id": 9, "content": text, "path": f"0.1.{n}" if p else f"0.{n}"},
                    "creator": {"id": n + 5, "name": who},
                    "post": {"id": 9, "name": "Cars", "body": "Ban them."},
                    "community": {"title": "Town"},
                }
            )
        },
        [f"Cars / Ban them. {COMMENTS}"],
    ),
    "stack exchange": (
        {
            "items": [
                {
                    "question_id": 1,
                    "title": "Cars",
                    "body": "<p>Ban them.</p>",
                    "owner": {"display_name": "oda"},
                    "tags": ["a"],
                    "answers": [
                        {
                            "answer_id": 2,
                            "question_id": 1,
                            "body": A,
                            "owner": {"display_name": "pim"},
                            "comments": [{"comment_id": 2, "post_id": 2, "body": B, "owner": {"display_name": "rue"}}],
                        },
                        {"answer_id": 3, "question_id": 1, "body": C, "owner": {"display_name": "sol"}},
                    ],
                }
            ]
        },
        [WHOLE],
    ),
    "telegram": (
        {
            "name": "Town",
            "type": "public_supergroup",
            "id": 5,
            "messages": [
                {
                    "id": 1,
                    "from": "pim",
                    "text": ["No ", {"type": "bold", "text": "way."}],
                    "text_entities": [{"text": "No"}],
                },
                {"id": 2, "from": "rue", "text": B, "reply_to_message_id": 1},
                {"id": 3, "from": "sol", "text": C},
            ],
        },
        [ROOTLESS],
    ),
    "moodle": (
        table(
            "id,discussion,parent,userid,userfullname,subject,message",
            "1,4,0,9,oda,Cars,Ban them.",
            f"2,4,1,8,pim,Re: Cars,{A}",
            f"3,4,2,7,rue,Re: Cars,{B}",
            f"4,4,1,6,sol,Re: Cars,{C}",
        ),
        [WHOLE],
    ),
    "a forum's posts": (
        table(
            "thread_id,thread_title,post_id,post_author,post_text",
            f"7,Cars,1,pim,{A}",
            f"7,Cars,2,rue,{B}",
            "8,Bikes,3,uma,Yes.",
        ),
        [f"Cars (pim: {A}, rue: {B})", "Bikes (uma: Yes.)"],
    ),
    "a post beside each comment": (
        table("post,comment,user", f"Ban them.,{A},pim", f"Ban them.,{B},rue", "Fund them.,Yes.,uma"),
        [f"Ban them. (pim: {A}, rue: {B})", "Fund them. (uma: Yes.)"],
    ),
    "posts, each followed by its comments": (
        table(
            "type,author,title,text",
            "post,oda,Cars,Ban them.",
            f"comment,pim,,{A}",
            f"reply,rue,,{B}",
            f"comment,sol,,{C}",
            "post,tam,Bikes,Fund them.",
            "comment,uma,,Yes please.",
        ),
        [WHOLE, SECOND],
    ),
    "snscrape": (
        [
            {
                "id": n,
                "conversationId": 10**18,
                "inReplyToTweetId": p,
                "rawContent": text,
                "renderedContent": text,
                "user": {"username": who, "displayname": "N", "rawDescription": "Me."},
                "quotedTweet": {"rawContent": "Q q"},
            }
            for n, p, who, text in [
                (10**18, None, "oda", "Ban them."),
                (1, 10**18, "pim", A),
                (2, 1, "rue", B),
                (3, 10**18, "sol", C),
            ]
        ],
        [UNTITLED],
    ),
    "pandas, by columns": (
        {
            "id": {"0": 1, "1": 2, "2": 3},
            "parent": {"0": None, "1": 1.0, "2": None},
            "user": {"0": "pim", "1": "rue", "2": "sol"},
            "comment": {"0": A, "1": B, "2": C},
        },
        [ROOTLESS],
    ),
    "pandas, by index": ({str(n): said(n, *it) for n, it in enumerate([("pim", A), ("rue", B), ("sol", C)])}, [FLAT]),
    "pandas, split": (
        {"columns": ["user", "text"], "index": [0, 1, 2], "data": [["pim", A], ["rue", B], ["sol", C]]},
        [FLAT],
    ),
    "lists side by side": ({"user": ["pim", "rue", "sol"], "text": [A, B, C]}, [FLAT]),
    "names in another language": (
        table(
            "Kennung;Bezug;Verfasser;Beitrag",
            "k1;;pim;Das geht gar nicht.",
            "k2;k1;rue;Warum denn nicht?",
            "k3;;sol;Ein guter Plan.",
        ),
        ["- (pim: Das geht gar nicht. (rue: Warum denn nicht?), sol: Ein guter Plan.)"],
    ),
    "level by level": (
        table("author,body,depth", *(f"u{n},T{n},{int(n > 3)}" for n in range(7))),
        ["- (" + ", ".join(f"u{n}: T{n}" for n in range(7)) + ")"],
    ),
    "two files of one shape": (
        {name: table("id,parent,text", f"1,,{name}", "2,1,No.") for name in ("a.csv", "b.csv")},
        ["a.csv (No.)", "b.csv (No.)"],
    ),
    "google forms": (
        table(
            "Timestamp,Email Address,Do you drive?,Should cars go?,Why is the bus late?",
            "2024/03/01 10:00:00 AM GMT+1,p@x.example,Yes,No because I need mine.,Too many cars about.",
            "2024/03/01 11:00:00 AM GMT+1,r@x.example,No,Yes and the sooner the better.,N/A",
        ),
        [
            "Should cars go? (No because I need mine., Yes and the sooner the better.)",
            "Why is the bus late? (Too many cars about.)",
        ],
    ),
    "qualtrics": (
        table(
            "StartDate,ResponseId,Q1,Q2",
            "Start Date,Response ID,Your age,Tell us about cars",
            ",".join([quoted(json.dumps({"ImportId": "x"}))] * 4),
            "2024-03-01 10:00:00,R_1,31,I need mine for work.",
            "2024-03-01 11:00:00,R_2,45,They should all go.",
        ),
        ["Tell us about cars (I need mine for work., They should all go.)"],
    ),
    "surveymonkey": (
        table(
            "Respondent ID,Should cars go?",
            ",Open-Ended Response",
            "11,I need mine for work.",
            "12,They should all go.",
        ),
        ["Should cars go? (11: I need mine for work., 12: They should all go.)"],
    ),
    "one column": (
        table("Our survey", "", "Should cars go?", "No, never.", "Yes"),
        ["Should cars go? (No, never., Yes)"],
    ),
    "no header": (
        table("I need mine, for work.", "They should all go."),
        ["- (I need mine, for work., They should all go.)"],
    ),
    "a consultation": (
        table("Ref,Ward,Representation", "1,North,I need mine for work.", "2,North,They should all go."),
        ["- (I need mine for work., They should all go.)"],
    ),
    "posts and comments in one table, by their own columns": (
        table(
            "id,title,selftext,author,body,link_id,parent_id",
            "aa1,Cars,Ban them.,oda,,,",
            "aa2,Trams,,vic,,,",
            f"c1,,,pim,{A},t3_aa1,t3_aa1",
            f"c2,,,rue,{B},t3_aa1,t1_c1",
            f"c3,,,sol,{C},t3_aa1,t3_aa1",
        ),
        [WHOLE, "vic: Trams"],
    ),
    "the post is the row without a comment id": (
        table(
            "url,author,text,comment_id,parent_id",
            "https://f.example/1,oda,Ban them.,,",
            *(f"https://f.example/1,{row}" for row in (f"pim,{A},c1,", f"rue,{B},c2,c1", f"sol,{C},c3,")),
        ),
        [UNTITLED],
    ),
    "numbered posts and numbered comments": (
        {
            "c.csv": table(
                "comment_id,post_id,parent_id,author,text", f"1,1,,pim,{A}", f"2,1,1,rue,{B}", f"3,1,,sol,{C}"
            ),
            "p.csv": table("post_id,author,title,text", "1,oda,Cars,Ban them."),
        },
        [WHOLE],
    ),
    "numbered posts without titles": (
        {
            "comments.csv": table(
                "id,post_id,parent_id,author,body", f"1,2,,pim,{A}", f"2,2,1,rue,{B}", f"3,2,,sol,{C}", "4,1,,uma,Yes."
            ),
            "posts.csv": table("id,author,body", "1,tam,Fund them.", "2,oda,Ban them."),
        },
        [UNTITLED, "tam: Fund them. (uma: Yes.)"],
    ),
    "comments whose parent is in the file of posts": (
        {
            "comments.csv": table("id,parent_id,author,body", f"c1,aa1,pim,{A}", f"c2,c1,rue,{B}", f"c3,aa1,sol,{C}"),
            "s.csv": table("id,author,title,body", "aa1,oda,Cars,Ban them."),
        },
        [WHOLE],
    ),
    "pages of comments": (
        {
            "1.csv": table("id,video_id,parent,author,text", f"c1,v1,,pim,{A}", f"c2,v1,c1,rue,{B}"),
            "2.csv": table("id,video_id,parent,author,text", f"c2,v1,c1,rue,{B}", f"c1,v1,,pim,{A}", f"c3,v1,,sol,{C}"),
        },
        [ROOTLESS],
    ),
    "reddit's comments with another name for the author": (
        listed(
            lambda n, p, who, text: {
                "id": f"c{n}",
                "link_id": "t3_a",
                "parent_id": "t1_c1" if p else "t3_a",
                "body": text,
                "username": who,
            }
        ),
        [ROOTLESS],
    ),
    "reddit's comments, nested": (
        nested(
            lambda n, *it: said(n, *it) | {"id": f"c{n}", "link_id": "t3_a", "parent_id": "t1_c1" if n == 2 else "t3_a"}
        ),
        [ROOTLESS],
    ),
    "tweets with the parent in a field": (
        listed(
            lambda n, p, who, text: {
                "id": n,
                "text": text,
                "author_id": who,
                "conversation_id": 9,
                "in_reply_to_tweet_id": p or 9,
            }
        ),
        [ROOTLESS],
    ),
    "a page's address around its comments": (
        [
            {"url": "https://n.example/1", "comments": nested(said)},
            {"url": "https://n.example/2", "comments": [said(1, "uma", "Yes.")]},
        ],
        [ROOTLESS, "- (uma: Yes.)"],
    ),
    "the post's text repeated as text": (
        table("text,comment,user", f"Ban them.,{A},pim", f"Ban them.,{B},rue", f"Ban them.,{C},sol"),
        [f"Ban them. (pim: {A}, rue: {B}, sol: {C})"],
    ),
    "a coder's comment beside the text": (
        table("user,text,comment,status", f"pim,{A},unsure of this one,done", f"rue,{B},,done", f"sol,{C},,open"),
        [FLAT],
    ),
    "a docket": (
        table(
            "Document ID,Docket ID,Title,Comment on Document ID,First Name,Last Name,Comment",
            f"D-2,D,Comment from Pim,D-1,Pim,Roe,{A}",
            f"D-3,D,Comment from Rue,D-1,Rue,Doe,{B}",
        ),
        [f"- (Pim Roe: Comment from Pim / {A}, Rue Doe: Comment from Rue / {B})"],
    ),
    "titled reviews": (
        table("reviewer_name,rating,title,review", f"pim,1,Bad,{A}", f"sol,5,Fine,{C}"),
        [f"- (pim: Bad / {A}, sol: Fine / {C})"],
    ),
    "a chat": (
        {
            "participants": [{"name": "pim"}],
            "title": "Cars",
            "messages": [
                {
                    "sender_name": who,
                    "timestamp_ms": 1700000000000 + n,
                    "content": text,
                    "reactions": [{"reaction": "x", "actor": "a"}],
                }
                for n, who, text in [(3000, "sol", C), (2000, "rue", B), (1000, "pim", A)]
            ],
        },
        [f"Cars (pim: {A}, rue: {B}, sol: {C})"],
    ),
    "an imageboard": (
        {
            "posts": [
                {"no": 100001, "resto": 0, "sub": "Cars", "com": "Ban<br>them."},
                {"no": 100002, "resto": 100001, "com": "&gt;Ban<br>No."},
            ]
        },
        ["Cars / Ban\nthem. (> Ban\nNo.)"],
    ),
    "a proposal's comments": (
        table(
            "id;body;author/id;author/name;depth;commentable_id;commentable_type;root_commentable_url",
            f"1;{A};5;pim;0;77;Proposal;https://d.example/77",
            f"2;{B};6;rue;1;1;Comment;https://d.example/77",
            f"3;{C};7;sol;0;77;Proposal;https://d.example/77",
        ),
        [ROOTLESS],
    ),
    "a forum's quotations": (
        table("author,message", "pim,[quote=oda]Ban them.[/quote]No."),
        ["- (pim: > Ban them. / No.)"],
    ),
    "pairs of a comment and its parent's text": (
        table("label,comment,author,parent_comment", f"0,{A},pim,Ban them.", "1,Yes.,uma,Fund them."),
        [f"Ban them. (pim: {A})", "Fund them. (uma: Yes.)"],
    ),
    "the post only on its first row": (
        table(
            "Post Title,Post Body,Post Author,Comment,Comment Author",
            f"Cars,Ban them.,oda,{A},pim",
            f",,,{B},rue",
            "Bikes,Fund them.,tam,Yes please.,uma",
        ),
        [f"oda: Cars / Ban them. (pim: {A}, rue: {B})", SECOND],
    ),
    "comment 1 on article 1": (
        table("article_id,id,parent_id,author,text", f"1,1,0,pim,{A}", f"1,2,1,rue,{B}", f"1,3,0,sol,{C}"),
        [ROOTLESS],
    ),
    "tweets through pandas": (
        table(
            "id,conversation_id,author_id,text,referenced_tweets",
            "9,9,oda,Ban them.,",
            *listed(lambda n, p, who, text: f"{n},9,{who},{text}," + quoted([{"type": "replied_to", "id": p or 9}])),
        ),
        [UNTITLED],
    ),
    "replies listed by id": (
        listed(lambda n, p, who, text: {"id": n, "who": who, "content": {"text": text}, "kids": [2] * (n == 1)}),
        [ROOTLESS],
    ),
    "nested, no ids and no bodies": (nested(lambda n, who, text: {"user": who, "text": text}), [ROOTLESS]),
    "nested under a comment that is gone": (
        {"title": "Cars", "comments": [{"body": None, "replies": [said(2, "rue", B)]}, said(3, "sol", C)]},
        [f"Cars (- (rue: {B}), sol: {C})"],
    ),
}
