"""Files that follow no platform's schema, read as tables.

nesting    records, however deep, become tables of rows
mapping    a table's columns get their meanings, by name and by content, with `hidden_links`
posts      each row becomes a post, with `cells` and `cleaning`
linking    each post finds its parent, in any of the files
threads    the posts without a parent are sorted into threads
notes      what the user is told of all this
"""
