/** <module> From steps to a tree that fits in a reply

A node is node(Kind, Holds, Text, Citation, Note, Children, Hidden), where Hidden cites the clauses
of a proof that is not shown, for the assumptions that it rests on. It may also have extra(Key, Value):
the reference and the step of a fold, and the words of the proof view.
*/

:- module(hornbox_outline,
          [ outline/3,                  % +Steps, +Options, -Nodes
            one_line/4,                 % +Module, +Rule, +Names, -Text
            clause_text/3,              % +Module, +Clause, -Text
            fact_citation/3,            % +Module, +Goal, -Citation
            goal_text/4                 % +Module, +Goal, +Notation, -Text
          ]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../load/clauses/arithmetic', [within_inferences/2]).
:- use_module('../load/clauses/canonical', [written_clause/3]).
:- use_module('../memory/memories', [addressed_module/1, memory_module/2, module_home/2]).
:- use_module('../base/messages', [brief_text/3, name_variables/3]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module('../load/clauses/source_text', [clause_comment/3, source_clause/5]).
:- use_module('../memory/tables/columns', [predicate_columns/3, row_goal/3, row_head/4]).
:- use_module('../memory/declared/effective', [row_in_force/4]).
:- use_module('../memory/tables/decisions', [applied_rows/2, decision_table/2]).
:- use_module('../analyse/rows', [as_written/2]).
:- use_module(citations, [cite/3]).
:- use_module(folds, [fold_reference/4, step_goal/2]).
:- use_module(proof, [justify/3]).
:- use_module(repeats).
:- use_module(why_not, [why_not/4]).
:- use_module(words, [goal_words/3, listed_words/3, tested_words/2, value_text/2]).
:- use_module('../analyse/rules', [traced_owner/3]).

%!  outline(+Steps, +Options:dict, -Nodes) is det.
%   Options has `depth`, `room` in characters, `notation`, and `recorded`, the depth of the steps.
%   When the tree is too large, it is folded at a lesser depth.
outline(Steps, Options, Nodes) :-
    get_dict(depth, Options, Depth),
    get_dict(room, Options, Room),
    nothing_shown(Shown),
    duplicate_term(room(Room), Left),
    (   nodes(Steps, Depth, layout(Options, Shown, Left), Fitting)
    ->  Nodes = Fitting
    ;   Less is Depth * 2 // 3,
        (   Depth =:= 0
        ->  Larger is Room * 2
        ;   Larger = Room
        ),
        put_dict(_{depth: Less, room: Larger}, Options, Smaller),
        outline(Steps, Smaller, Nodes)
    ).

nodes(Steps, Depth, Layout, Nodes) :-
    length(Steps, Count),
    (   Count > 40
    ->  length(First, 30),
        append(First, Rest, Steps),
        length(Last, 5),
        once(append(Skipped, Last, Rest)),
        append(First, [skipped(Skipped)|Last], Listed)
    ;   Listed = Steps
    ),
    maplist(fitting_node(Depth, Layout), Listed, Nodes).

fitting_node(Depth, Layout, Step, Node) :-
    once(node(Step, Depth, Layout, node(Kind, Holds, Text, Citation, Note, Children, Hidden))),
    Layout = layout(Options, Shown, Left),
    (   Kind == folded,
        occurrence(Shown, folded(Text), Number),
        fold_reference(Step, Text-Number, Options, Reference)
    ->  Folded = [extra(open, Reference), extra(step, Step)|Hidden]
    ;   Folded = Hidden
    ),
    findall(Extra, ( get_dict(with_words, Options, true), in_words(Step, Holds, Extra) ), Worded, Folded),
    Node = node(Kind, Holds, Text, Citation, Note, Children, Worded),
    string_length(Text, TextLength),
    string_length(Note, NoteLength),
    Left = room(Room0),
    Room is Room0 - TextLength - NoteLength - 50,
    Room >= 0,
    nb_setarg(1, Left, Room).

in_words(Step, Holds, extra(words, Words)) :-
    (   Step = attempt(_, _, _, _)
    ->  Words = "a rule"
    ;   Step = remark(Text, _, _)
    ->  Words = Text
    ;   step_goal(Step, Goal),
        ( Holds == false -> Truth = false ; Truth = true ),
        goal_words(Goal, Truth, Words)
    ).
in_words(Step, _, extra(comment, Comment)) :-
    memberchk(Step, [attempt(Module, Clause, _, _), rule(Module, _, Clause, [_|_])]),
    once(clause_comment(Module, Clause, Comment)).

node(fact(Module, Goal), _, Layout, Node) =>
    fact_citation(Module, Goal, Citation),
    plain_node(fact, true, Module:Goal, Citation, "", Layout, Node).
node(rule(Module, Goal, Clause, []), _, Layout, Node), clause_property(Clause, fact) =>
    cite(Module, Clause, Citation),
    plain_node(fact, true, Module:Goal, Citation, "", Layout, Node).
node(rule(Module, Goal, _, Steps), Depth, Layout, Node), applied_rows(Module:Goal, Rows) =>
    include(is_table_step, Steps, Used),
    (   Rows = [row(_, Tested, _)]
    ->  findall(remark(Text, none, []), ( member(Each, Tested), tested_words(Each, Text) ), Own)
    ;   maplist(row_step(Module), Rows, Own)
    ),
    append(Used, Own, Inner),
    fact_citation(Module, Goal, Citation),
    proof_node(rule, Module:Goal, Citation, Inner, Depth, Layout, Node).
node(remark(Text, Citation, Steps), Depth, Layout, Node) =>
    nodes(Steps, Depth, Layout, Children),
    Node = node(built_in, true, Text, Citation, "", Children, []).
node(rule(Module, Goal, Clause, Steps), Depth, Layout, Node) =>
    cite(Module, Clause, Citation),
    proof_node(rule, Module:Goal, Citation, Steps, Depth, Layout, node(Kind, Holds, Text, _, _, Children, Hidden)),
    rule_note(Module, Clause, Layout, Note),
    Node = node(Kind, Holds, Text, Citation, Note, Children, Hidden).
node(named(Module, Row, Step), Depth, Layout, Node) =>
    node(Step, Depth, Layout, node(Kind, Holds, _, Citation, Note, Children, Hidden)),
    step_text(Module:(hornbox_columns:row(Module, Row)), Holds, Layout, Text),
    Node = node(Kind, Holds, Text, Citation, Note, Children, Hidden).
node(tabled(Module, Goal), Depth, Layout, Node) =>
    Layout = layout(Options, _, _),
    get_dict(recorded, Options, Recorded),
    (   justify(Module:Goal, Recorded, Step)
    ->  node(Step, Depth, Layout, Node)
    ;   call_delays(Module:Goal, Condition),
        \+ strip_module(Condition, _, true)
    ->  undefined_note(Module, Condition, Note),
        plain_node(rule, undefined, Module:Goal, none, Note, Layout, Node)
    ;   plain_node(rule, true, Module:Goal, none, "its table combined several answers", Layout, Node)
    ).
node(combined(Module, Goal, Steps, Unlisted), Depth, Layout, Node) =>
    with_unlisted(Steps, Unlisted, Listed),
    proof_node(rule, Module:Goal, none, Listed, Depth, Layout, Node).
node(through(Module, Goal, Steps, Unlisted), Depth, Layout, Node) =>
    with_unlisted(Steps, Unlisted, Listed),
    proof_node(built_in, Module:Goal, none, Listed, Depth, Layout, Node).
node(fold(Module, Goal), _, Layout, Node) =>
    plain_node(folded, true, Module:Goal, none, "", Layout, Node).
node(unrepeatable(Module, Goal), _, Layout, Node) =>
    plain_node(rule, true, Module:Goal, none, "it held here, but does not when it is run by itself", Layout, Node).
node(leaf(Module, Goal), _, Layout, Node) =>
    plain_node(built_in, true, Module:Goal, none, "", Layout, Node).
node(absent(Module, Goal), Depth, Layout, Node), Depth > 0, refutation(Module:Goal, Depth, Layout, Steps) =>
    Inner is Depth - 1,
    step_text(Module:(\+ Goal), true, Layout, Text),
    nodes(Steps, Inner, Layout, Children),
    Node = node(negation, true, Text, none, "", Children, []).
node(absent(Module, Goal), _, Layout, Node) =>
    plain_node(negation, true, Module:(\+ Goal), none, "", Layout, Node).
node(held(_, Goal), Depth, Layout, Node), row_goal(Goal, Module, Row), row_head(Module, Row, Owner:Head, _), once(Owner:Head) =>
    node(named(Module, Row, held(Owner, Head)), Depth, Layout, Node).
node(held(_, Qualifier:Goal), Depth, Layout, Node), atom(Qualifier), callable(Goal), traced_owner(Qualifier, Goal, _) =>
    node(held(Qualifier, Goal), Depth, Layout, Node).
node(held(Module, Goal), _, Layout, Node) =>
    (   traced_owner(Module, Goal, Owner)
    ->  fact_citation(Owner, Goal, Citation),
        (   Citation == none
        ->  Kind = folded
        ;   Kind = fact
        )
    ;   Goal = in_force(Date, Row),
        findall(Own, once(( row_in_force(Date, Module:Row, Owner:Head, Head), Owner:Head, fact_citation(Owner, Head, Own) )), [Citation])
    ->  Kind = fact
    ;   Kind-Citation = built_in-none
    ),
    plain_node(Kind, true, Module:Goal, Citation, "", Layout, Node).
node(unopened(Module, Goal), _, Layout, Node) =>
    plain_node(folded, false, Module:Goal, none, "", Layout, Node).
node(failed(Module, Goal, Note, Steps), Depth, Layout, Node) =>
    (   Depth =< 0,
        memberchk(attempt(_, _, _, _), Steps)
    ->  node(unopened(Module, Goal), Depth, Layout, Node)
    ;   Inner is Depth - 1,
        step_text(Module:Goal, false, Layout, Text),
        nodes(Steps, Inner, Layout, Children),
        ( is_in_words(Layout), Note \== "see above" -> Said = "" ; Said = Note ),
        Node = node(failure, false, Text, none, Said, Children, [])
    ).
node(attempt(Module, Clause, _, Steps), Depth, Layout, Node), is_in_words(Layout) =>
    rule_note(Module, Clause, Layout, Note),
    cite(Module, Clause, Citation),
    nodes(Steps, Depth, Layout, Children),
    Node = node(failure, false, "a rule does not apply", Citation, Note, Children, []).
node(near(Module, Clause), _, Layout, Node), is_in_words(Layout) =>
    once(clause(Module:Head, _, Clause)),
    cite(Module, Clause, Citation),
    plain_node(nearest, true, Module:Head, Citation, "", Layout, Node).
node(near_row(Module, Row, Clause, Note), _, Layout, Node), is_in_words(Layout) =>
    cite(Module, Clause, Citation),
    plain_node(nearest, true, Module:(hornbox_columns:row(Module, Row)), Citation, Note, Layout, Node).
node(attempt(Module, Clause, Note, Steps), Depth, Layout, Node) =>
    clause_text(Module, Clause, Text),
    cite(Module, Clause, Citation),
    nodes(Steps, Depth, Layout, Children),
    Node = node(attempt, false, Text, Citation, Note, Children, []).
node(near(Module, Clause), _, _, Node) =>
    clause_text(Module, Clause, Text),
    cite(Module, Clause, Citation),
    Node = node(nearest, true, Text, Citation, "", [], []).
node(near_row(Module, Row, Clause, Note), _, _, Node) =>
    term_text(Module, Row, operators, Text),
    cite(Module, Clause, Citation),
    Node = node(nearest, true, Text, Citation, Note, [], []).
node(unlisted(Count, What), _, _, Node) =>
    format(string(Text), "… and ~D more ~w", [Count, What]),
    Node = node(more, true, Text, none, "", [], []).
node(skipped(Steps), _, Layout, Node) =>
    length(Steps, Count),
    format(string(Text), "… and ~D more steps", [Count]),
    hidden_citations(Steps, Layout, Hidden),
    Node = node(more, true, Text, none, "", [], Hidden).

is_table_step(rule(Module, Goal, _, _)) :-
    decision_table(Module:Goal, _).

row_step(_, default(_), Step) =>
    Step = remark("no row applies, so this is the default", none, []).
row_step(Module, row(Clause, Tested, Outputs), Step) =>
    cite(Module, Clause, Citation),
    maplist(value_text, Outputs, Values),
    listed_words(Values, and, Listed),
    string_concat("a row gives ", Listed, Gives),
    findall(remark(Text, none, []), ( member(Each, Tested), tested_words(Each, Text) ), Tests),
    Step = remark(Gives, Citation, Tests).

%   How the rules for a negated goal failed. Later goals may have changed the facts, so it must still fail.
refutation(Module:Goal, Depth, layout(Options, Shown, _), Attempts) :-
    \+ get_dict(notation, Options, functional),
    traced_owner(Module, Goal, Owner),
    \+ predicate_property(Owner:Goal, number_of_rules(0)),
    occurrence(Shown, refuted(Module:Goal), 1),
    catch(within_inferences(( \+ Module:Goal, why_not(Module:Goal, Depth, 5000, Steps) ), 200_000), error(_, _), fail),
    Steps = [failed(_, _, "", Attempts)].

plain_node(Kind, Holds, Goal, Citation, Note, Layout, node(Kind, Holds, Text, Citation, Note, [], [])) :-
    step_text(Goal, Holds, Layout, Text).

proof_node(Kind, Goal, Citation, Steps, Depth, Layout, Node) :-
    step_text(Goal, true, Layout, Text),
    Layout = layout(Options, Shown, _),
    (   Steps == []
    ->  Node = node(Kind, true, Text, Citation, "", [], [])
    ;   \+ get_dict(notation, Options, functional),
        \+ sub_string(Text, _, _, _, "…"),
        was_shown(Shown, Text, Steps, Depth)
    ->  hidden_citations(Steps, Layout, Hidden),
        Node = node(repeat, true, Text, Citation, "", [], Hidden)
    ;   Depth =< 0
    ->  hidden_citations(Steps, Layout, Hidden),
        Node = node(folded, true, Text, Citation, "", [], Hidden)
    ;   Inner is Depth - 1,
        note_shown(Shown, Text, Steps, Depth),
        nodes(Steps, Inner, Layout, Children),
        Node = node(Kind, true, Text, Citation, "", Children, [])
    ).

with_unlisted(Steps, Unlisted, Listed) :-
    (   Unlisted > 0
    ->  append(Steps, [unlisted(Unlisted, cases)], Listed)
    ;   Listed = Steps
    ).

%!  fact_citation(+Module, +Goal, -Citation) is det.
%   The answer of a decision table is cited by its row.
fact_citation(Module, Goal, Citation) :-
    (   applied_rows(Module:Goal, [Row])
    ->  ( Row = row(Clause, _, _) -> cite(Module, Clause, Citation) ; Row = default(Place), Citation = place(Place) )
    ;   copy_term_nat(Goal, Plain),
        clause(Module:Plain, true, Clause),
        clause(Module:Fact, true, Clause),
        subsumes_term(Fact, Goal)
    ->  cite(Module, Clause, Citation)
    ;   Citation = none
    ).

undefined_note(Module, Condition, Note) :-
    delays_residual_program(Module:Condition, Module:Program),
    findall(Text, ( limit(5, member(Clause, Program)), brief_text(Module, Clause, Text) ), Texts),
    atomic_list_concat(Texts, '.  ', Listed),
    format(string(Note), "neither true nor false, since it rests on a loop through negation: ~w.", [Listed]).

%   Only a memory that has assumptions is worth the walk.
hidden_citations(Steps, layout(Options, _, _), Citations) :-
    (   get_dict(assumptions, Options, true)
    ->  get_dict(recorded, Options, Recorded),
        trie_new(Visited),
        foldl(step_citations(Recorded, Visited), Steps, Found, []),
        sort(Found, Citations)
    ;   Citations = []
    ).

step_citations(_, _, fact(Module, Goal), Found, Tail) =>
    fact_citation(Module, Goal, Citation),
    Found = [Citation|Tail].
step_citations(Recorded, Visited, rule(Module, _, Clause, Steps), Found, Tail) =>
    cite(Module, Clause, Citation),
    Found = [Citation|Rest],
    foldl(step_citations(Recorded, Visited), Steps, Rest, Tail).
step_citations(Recorded, Visited, named(_, _, Step), Found, Tail) =>
    step_citations(Recorded, Visited, Step, Found, Tail).
step_citations(Recorded, Visited, through(_, _, Steps, _), Found, Tail) =>
    foldl(step_citations(Recorded, Visited), Steps, Found, Tail).
step_citations(Recorded, Visited, combined(_, _, Steps, _), Found, Tail) =>
    foldl(step_citations(Recorded, Visited), Steps, Found, Tail).
step_citations(Recorded, Visited, tabled(Module, Goal), Found, Tail),
        copy_term_nat(Goal, Answer), trie_insert(Visited, Module:Answer), justify(Module:Answer, Recorded, Step) =>
    step_citations(Recorded, Visited, Step, Found, Tail).
step_citations(_, _, _, Found, Tail) =>
    Found = Tail.

step_text(Module:Goal, Holds, layout(Options, _, _), Text) :-
    get_dict(notation, Options, Notation),
    (   Notation == words
    ->  ( Holds == false -> Truth = false ; Truth = true ),
        goal_words(Module:Goal, Truth, Text)
    ;   goal_text(Module, Goal, Notation, Text)
    ).

is_in_words(layout(Options, _, _)) :-
    get_dict(notation, Options, words).

%   In words, a rule is known by its comment.
rule_note(Module, Clause, Layout, Note) :-
    ( is_in_words(Layout), clause_comment(Module, Clause, Comment) -> Note = Comment ; Note = "" ).

%!  clause_text(+Module, +Clause, -Text:string) is det.
clause_text(Module, Clause, Text) :-
    (   source_clause(Module, Clause, Term, Names, _),
        one_line(Module, Term, Names, Named)
    ->  Text = Named
    ;   written_clause(Module, Clause, Term),
        term_text(Module, Term, operators, Text)
    ).

%!  one_line(+Module, +Rule, +Names, -Text:string) is semidet.
%   Rule with its variables' own names, unless it is long.
one_line(Module, Rule, Names0, Text) :-
    name_variables(Rule, Names0, Names),
    Options = [quoted(true), module(Module), spacing(next_argument), variable_names(Names)],
    write_length(Rule, _, [max_length(400)|Options]),
    (   Rule =.. [Neck, Head, Body],
        memberchk(Neck, [:-, -->, =>])
    ->  format(string(Text), "~W ~w ~W", [Head, Options, Neck, Body, Options])
    ;   format(string(Text), "~W", [Rule, Options])
    ).

%!  goal_text(+Module, +Goal, +Notation, -Text:string) is det.
%   Text can be asked in turn, unless it is so long that it has a … in it. Notation is `operators`
%   or `functional`.
goal_text(Module, Compiled, Notation, Text) :-
    ( acyclic_term(Compiled), once(predicate_columns(_, _, _)) -> as_written(Compiled, Goal) ; Goal = Compiled ),
    (   qualifier(Module, Goal, Qualifier)
    ->  Shown = Qualifier:Goal
    ;   % The engine compiles N - 1 as N + -1, and gives it back so.
        subsumes_term(_ is _ + _, Goal),
        Goal = (Result is Number + Negative),
        integer(Negative),
        Negative < 0
    ->  Positive is -Negative,
        Shown = (Result is Number - Positive)
    ;   Shown = Goal
    ),
    term_text(Module, Shown, Notation, Text).

%   What must stand before Goal for a caller to ask it.
qualifier(Module, Goal, Qualifier) :-
    \+ addressed_module(Module),
    (   traced_owner(Module, Goal, Owner)
    ->  functor(Goal, Name, Arity, _),
        module_home(Owner, Home),
        (   defining_module(Home, Name/Arity, Owner)
        ->  \+ addressed_module(Home),
            memory_module(Qualifier, Home)
        ;   Qualifier = Owner
        )
    ;   Goal = (\+ _),
        module_home(Module, _),
        once(( memory_module(Qualifier, Module) ; Qualifier = Module ))
    ).

term_text(Module, Term, Notation, Text) :-
    copy_term_nat(Term, Plain),
    (   Notation == functional
    ->  Functional = true
    ;   Functional = false
    ),
    Options = [quoted(true), module(Module), spacing(next_argument), ignore_ops(Functional), dotlists(false)],
    (   acyclic_term(Plain),
        write_length(Plain, _, [max_length(400)|Options])
    ->  name_variables(Plain, [], Names),
        format(string(Text), "~W", [Plain, [variable_names(Names)|Options]])
    ;   brief_text(Module, Plain, Text)
    ).
