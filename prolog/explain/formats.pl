/** <module> An outline as text, as JSON and as a Mermaid diagram */

:- module(hornbox_formats,
          [ outline_text/3,             % +Format, +Node, -Text
            outline_json/2,             % +Node, -Json
            folded_step/3,              % +Node, ?Reference, -Step
            mermaid_label/2             % +Text, -Label
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/3]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2]).
:- use_module('../memory/memories', [addressed_module/1]).
:- use_module(citations).
:- use_module(outline, [one_line/4]).

%!  outline_text(+Format, +Node, -Text:string) is det.
%   Format is `text`, `tree` for a terminal, `words` or `mermaid`.
outline_text(mermaid, Node, Text) =>
    with_output_to(string(Text),
                   ( writeln("flowchart TD"),
                     mermaid_node(Node, 0, _),
                     write("  classDef fails stroke:#c62828,stroke-width:2px")
                   )).
outline_text(Format, Node, Text) =>
    with_output_to(string(Lines), ( write_node(Node, Format, "", ""), write_legend(Node) )),
    split_string(Lines, "", "\n", [Text]).

write_node(Node, Format, Prefix, Indent) :-
    node_line(Format, Node, Line),
    format("~w~w~n", [Prefix, Line]),
    arg(6, Node, Children),
    forall(append(_, [Child|Later], Children),
           ( branch(Format, Later, Branch, Below),
             string_concat(Indent, Branch, ChildPrefix),
             string_concat(Indent, Below, ChildIndent),
             write_node(Child, Format, ChildPrefix, ChildIndent)
           )).

branch(Format, _, "  ", "  ") :- Format \== tree, !.
branch(tree, [], "└─ ", "   ") :- !.
branch(tree, _, "├─ ", "│  ").

%   A stored rule's text, with its variables' names, comes with its citation.
node_text(node(Kind, _, Plain, Citation, _, _, _), Text) :-
    (   Kind == attempt,
        citation_text(Citation, Written),
        addressed_module(Module),
        catch(term_string(Rule, Written, [module(Module), variable_names(Names)]), error(syntax_error(_), _), fail),
        one_line(Module, Rule, Names, Named)
    ->  Text = Named
    ;   Text = Plain
    ).

node_line(Format, Node, Line) :-
    Node = node(Kind, Holds, _, Citation, Note, _, Hidden),
    node_text(Node, Text),
    ( Format == words -> word_mark(Kind, Mark) ; mark(Kind, Holds, Mark) ),
    own_assumptions(Citation, Assumed),
    citation_supports(Citation, Assumed, Supports),
    (   Supports == ''
    ->  Cited = ""
    ;   format(string(Cited), "[~w]", [Supports])
    ),
    (   kind_note(Kind, Said)
    ->  true
    ;   Said = Note
    ),
    (   Said == ""
    ->  Remark = ""
    ;   format(string(Remark), "(~w)", [Said])
    ),
    string_concat(Mark, Text, Marked),
    ( memberchk(extra(open, Reference), Hidden) -> string_concat("open: ", Reference, Opening) ; Opening = "" ),
    exclude(==(""), [Marked, Cited, Remark, Opening], Parts),
    atomic_list_concat(Parts, '  ', Line).

mark(nearest, _, "nearest: ") :- !.
mark(attempt, _, "tried: ") :- !.
mark(more, _, "") :- !.
mark(_, true, "✓ ").
mark(_, false, "✗ ").
mark(_, undefined, "? ").

%   A sentence says what is so, whether its goal holds or fails. A cross would seem to deny it.
word_mark(Kind, Mark) :-
    memberchk(Kind-Mark, [nearest-"- what is known: ", more-"", _-"- "]).

kind_note(folded, "folded").
kind_note(repeat, "see above").

write_legend(Node) :-
    rests_on(Node, Assumptions),
    (   Assumptions == []
    ->  true
    ;   atomic_list_concat(Assumptions, ', ', Listed),
        format("Rests on the assumptions: ~w.~n", [Listed])
    ),
    (   folded_step(Node, _, _)
    ->  format("To open a folded step, ask the same again with its `open`.~n")
    ;   descendant(Node, node(folded, _, _, _, _, _, _))
    ->  format("To open a folded goal, explain it.~n")
    ;   true
    ).

%!  folded_step(+Node, ?Reference, -Step) is nondet.
folded_step(Node, Reference, Step) :-
    descendant(Node, node(folded, _, _, _, _, _, Hidden)),
    memberchk(extra(open, Reference), Hidden),
    memberchk(extra(step, Step), Hidden).

descendant(Node, Node).
descendant(node(_, _, _, _, _, Children, _), Descendant) :-
    member(Child, Children),
    descendant(Child, Descendant).

own_assumptions(Citation, Assumed) :-
    citation_assumptions(Citation, Alternatives),
    (   Alternatives == []
    ->  Assumed = []
    ;   atomic_list_concat(Alternatives, ' or ', Either),
        Assumed = [Either]
    ).

rests_on(Node, Assumptions) :-
    findall(Assumption,
            ( descendant(Node, node(Kind, _, _, Own, _, _, Hidden)),
              Kind \== nearest,
              member(Citation, [Own|Hidden]),
              own_assumptions(Citation, [Assumption])
            ),
            Found),
    list_to_set(Found, Assumptions).

%!  outline_json(+Node, -Json) is det.
outline_json(Node, object([goal-Text, status-Holds, kind-Kind|Pairs])) :-
    Node = node(Kind, Holds, _, Citation, Note, Children, Hidden),
    node_text(Node, Text),
    citation_sources(Citation, Sources),
    citation_authors(Citation, Authors),
    rests_on(Node, Assumptions),
    maplist(outline_json, Children, Subtrees),
    findall(Key-Value, ( member(extra(Key, Value), Hidden), Key \== step ), Extras, [children-Subtrees]),
    exclude(is_empty, [note-Note, sources-Sources, authors-Authors, assumptions-Assumptions|Extras], Pairs).

is_empty(_-Value) :-
    ( Value == "" ; Value == [] ),
    !.

mermaid_node(Node, Number, Next) :-
    node_line(mermaid, Node, Line),
    mermaid_label(Line, Label),
    (   arg(2, Node, false)
    ->  Class = ":::fails"
    ;   Class = ""
    ),
    format("  n~d[\"~w\"]~w~n", [Number, Label, Class]),
    arg(6, Node, Children),
    First is Number + 1,
    foldl(mermaid_child(Number), Children, First, Next).

mermaid_child(Parent, Child, Number, Next) :-
    mermaid_node(Child, Number, Next),
    format("  n~d --> n~d~n", [Parent, Number]).

%!  mermaid_label(+Text, -Label:string) is det.
%   All that Mermaid, Markdown or HTML could act on becomes a numeric entity.
mermaid_label(Text, Label) :-
    string_codes(Text, Codes),
    with_output_to(string(Label), forall(member(Code, Codes), write_label_code(Code))).

write_label_code(Code) :-
    (   ( code_type(Code, alnum), Code \== 0'_ ; Code > 0x2029 ; memberchk(Code, ` (),.=-+/'`) )
    ->  put_code(Code)
    ;   format("#~d;", [Code])
    ).
