/** <module> Goals and clauses as the caller wrote them

A hint speaks of a clause with its own variable names, and some mistakes show only in its layout. So
hints work on written(Term, Names, Module, Origin, Text):

  - Term is a clause, or ?-(Goal) for the request's goal.
  - Origin is line(Label, Line), or place(Text) where there is no line.
  - Text is a string, span(Start, End) within the text of the call, or `unknown`.
*/

:- module(hornbox_written,
          [ keep_typed_text/1,          % +Text
            typed_text/1,               % -Text
            note_typed/6,               % +Term, +Names, +Module, +Label, +Position, +Stream
            note_question/4,            % +Goal, +Names, +Module, +Text
            typed/1,                    % ?Written
            question/1,                 % -Written
            forget_typed/0,
            clause_written/3,           % +Module, +Clause, -Written
            nameless_written/3,         % +Module, +Clause, -Written
            written_parts/3,            % +Written, -Head, -Body
            written_head/2,             % +Written, -Indicator
            written_module/2,           % +Written, -Module
            written_text/2,             % +Written, -Text
            variable_name/3,            % +Written, +Variable, -Name
            part_layout/3,              % +Written, +Part, -Layout
            part_line/3,                % +Written, +Part, -Line
            part_place/3                % +Written, +Part, -Place
          ]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(canonical, [written_clause/3]).
:- use_module(clauses, [clause_indicator/2, is_fact/1]).
:- use_module('../../base/reader', [term_start/3]).
:- use_module('../../memory/origins', [clause_file/3, file_label/2]).
:- use_module(source_text, [source_clause/5]).
:- use_module('../../base/hint_events', [wants_hints/0]).

:- dynamic
    typed/1.                            % Written, for a clause that came in this call

%!  keep_typed_text(+Text) is det.
%   The clauses that note_typed/6 gets next are read from Text.
keep_typed_text(Text) :-
    (   wants_hints
    ->  nb_setval(hornbox_typed, Text),
        nb_setval(hornbox_typed_room, 200)
    ;   true
    ).

%!  typed_text(-Text) is semidet.
typed_text(Text) :-
    nb_current(hornbox_typed, Text).

%!  note_typed(+Term, +Names, +Module, +Label, +Position, +Stream) is det.
%   Term has just been read from Stream. A fact of plain values can hold no mistake, and is left out.
note_typed(Term, Names, Module, Label, Position, Stream) :-
    (   compound(Term),
        once(( arg(_, Term, Argument), \+ atomic(Argument) ; Term = {_} )),
        nb_current(hornbox_typed_room, Room),
        succ(Less, Room),
        is_small(Term)
    ->  nb_setval(hornbox_typed_room, Less),
        term_start(Position, Start, Line),
        character_count(Stream, End),
        assertz(typed(written(Term, Names, Module, line(Label, Line), span(Start, End))))
    ;   true
    ).

%!  note_question(+Goal, +Names, +Module, +Text) is det.
note_question(Goal, Names, Module, Text) :-
    (   wants_hints,
        is_small(Goal)
    ->  nb_setval(hornbox_question, written((?- Goal), Names, Module, place(goal), Text))
    ;   true
    ).

%   Some checks take time with the square of a body's length.
is_small(Term) :-
    term_size(Term, Cells),
    Cells =< 3000.

%!  question(-Written) is semidet.
%   A copy, so that a caller may bind its variables.
question(Written) :-
    nb_current(hornbox_question, Kept),
    copy_term(Kept, Written).

%!  forget_typed is det.
%   The view of a large write may become an image.
forget_typed :-
    retractall(typed(_)),
    nb_delete(hornbox_typed),
    nb_delete(hornbox_typed_room).

%!  clause_written(+Module, +Clause, -Written) is nondet.
%   With as much of its text as the guest has. One line may hold several clauses of a predicate.
clause_written(Module, Clause, Written) :-
    nameless_written(Module, Clause, Nameless),
    Nameless = written(Compiled, _, _, Origin, _),
    (   Origin = line(_, _),
        clause_indicator(Compiled, Indicator),
        Written = written(Term, _, _, Origin, _),
        typed(Written),
        catch(clause_indicator(Term, Indicator), hornbox_error(_, _, _), fail)
    *-> true
    ;   source_clause(Module, Clause, Term, Names, Text)
    ->  Written = written(Term, Names, Module, Origin, Text)
    ;   Written = Nameless
    ).

%!  nameless_written(+Module, +Clause, -Written) is det.
%   Reads no file.
nameless_written(Module, Clause, written(Term, [], Module, Origin, unknown)) :-
    written_clause(Module, Clause, Term),
    (   clause_file(Clause, File, Line)
    ->  file_label(File, Label),
        Origin = line(Label, Line)
    ;   clause_indicator(Term, Indicator),
        format(string(Place), "a remembered clause of ~q", [Indicator]),
        Origin = place(Place)
    ).

%!  written_parts(+Written, -Head, -Body) is semidet.
%   The head of the request's goal is `[]`. Fails for a directive, and for rules of other kinds.
written_parts(written((?- Goal), _, _, place(goal), _), Head, Body) =>
    Head = [],
    Body = Goal.
written_parts(written((Left :- Right), _, _, _, _), Head, Body) =>
    callable(Left),
    Head = Left,
    Body = Right.
written_parts(written(Fact, _, _, _, _), Head, Body) =>
    callable(Fact),
    is_fact(Fact),
    \+ memberchk(Fact, [(:- _), (?- _), <=>(_, _), @(_, _)]),
    Head = Fact,
    Body = true.

%!  written_head(+Written, -Indicator) is semidet.
%   Fails for the request's goal.
written_head(written(Term, _, _, _, _), Indicator) :-
    Term \= (?- _),
    clause_indicator(Term, Indicator).

%!  written_module(+Written, -Module) is det.
written_module(written(_, _, Module, _, _), Module).

%!  written_text(+Written, -Text:string) is semidet.
written_text(written(_, _, _, _, Kept), Text) :-
    (   Kept = span(Start, End)
    ->  nb_getval(hornbox_typed, Whole),
        string_length(Whole, Total),
        Length is min(End, Total) - Start,
        sub_string(Whole, Start, Length, _, Text)
    ;   string(Kept),
        Text = Kept
    ).

%!  variable_name(+Written, +Variable, -Name) is semidet.
variable_name(written(_, Names, _, _, _), Variable, Name) :-
    member(Name=Named, Names),
    Named == Variable,
    !.

%!  part_layout(+Written, +Part, -Layout) is semidet.
%   Part is that very subterm, and not an equal one. Layout is as read_term/2 gives it, within the text.
part_layout(Written, Part, Layout) :-
    written_text(Written, Text),
    Written = written(Term, _, Module, _, _),
    catch(term_string(Read, Text, [module(Module), subterm_positions(Whole)]), error(_, _), fail),
    member(Outer, [Term, Inner]),
    arg(1, Term, Inner),
    Outer =@= Read,
    layout_within(Outer, Whole, Part, Layout),
    !.

layout_within(Term, Layout, Part, Found), same_term(Term, Part) =>
    Found = Layout.
layout_within(Term, parentheses_term_position(_, _, Layout), Part, Found) =>
    layout_within(Term, Layout, Part, Found).
layout_within(Term, term_position(_, _, _, _, Layouts), Part, Found) =>
    nth1(Position, Layouts, Layout),
    arg(Position, Term, Argument),
    layout_within(Argument, Layout, Part, Found).
layout_within(_, _, _, _) =>
    fail.

%!  part_line(+Written, +Part, -Line) is semidet.
part_line(Written, Part, Line) :-
    Written = written(_, _, _, line(_, First), _),
    (   part_layout(Written, Part, Layout)
    ->  arg(1, Layout, Offset),
        written_text(Written, Text),
        sub_string(Text, 0, Offset, _, Before),
        split_string(Before, "\n", "", [_|Later]),
        length(Later, Count),
        Line is First + Count
    ;   Line = First
    ).

%!  part_place(+Written, +Part, -Place:text) is det.
part_place(written(_, _, _, place(Text), _), _, Place) =>
    Place = Text.
part_place(Written, Part, Place), Written = written(_, _, _, line(Label, _), _) =>
    part_line(Written, Part, Line),
    format(string(Place), "~w:~d", [Label, Line]).
