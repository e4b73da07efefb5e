/** <module> Opening a folded step by its reference

A step's text may be shortened, so it is never read back. A reference is a chain of segments such as
`t12-5f3a9c`: the layout in which a step was folded, and a hash of that step. The goal is explained
again, and each segment finds its step among the folds of the one before.
*/

:- module(hornbox_folds,
          [ fold_reference/4,           % +Step, +Label, +Options, -Reference
            segments/2,                 % +Reference, -Segments
            step_goal/2                 % +Step, -Module:Goal
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module('../base/host', [refuse/3]).

layout_letter(t, text).
layout_letter(t, tree).
layout_letter(w, words).
layout_letter(j, json).
layout_letter(j, mermaid).
layout_letter(v, view).

%!  fold_reference(+Step, +Label, +Options:dict, -Reference:string) is semidet.
%   Label tells it from the other folds of the same goal. Fails where folds cannot be opened, as in the proofs of `check`.
fold_reference(Step, Label, Options, Reference) :-
    get_dict(within, Options, within(Outer, Format, Depth)),
    once(layout_letter(Letter, Format)),
    ( step_goal(Step, _:Goal), acyclic_term(Goal) -> copy_term_nat(Goal, Plain) ; Plain = none ),
    variant_sha1(Label-Plain, Hash),
    sub_atom(Hash, 0, 6, _, Short),
    ( Outer == "" -> Dot = "" ; Dot = "." ),
    format(string(Reference), "~w~w~w~d-~w", [Outer, Dot, Letter, Depth, Short]).

%!  segments(+Reference:string, -Segments:list) is det.
%   Each is segment(Format, Depth, Text).
segments("", Segments) =>
    Segments = [].
segments(Reference, Segments) =>
    split_string(Reference, ".", " ", Texts),
    (   maplist(segment, Texts, Segments)
    ->  true
    ;   refuse(invalid_argument, "`open` takes the reference beside a folded step, such as t12-5f3a9c.", [])
    ).

segment(Text, segment(Format, Depth, Text)) :-
    split_string(Text, "-", "", [Layout, _]),
    sub_atom(Layout, 0, 1, _, Letter),
    once(layout_letter(Letter, Format)),
    sub_atom(Layout, 1, _, 0, Digits),
    atom_number(Digits, Depth),
    integer(Depth),
    between(0, 50, Depth).

%!  step_goal(+Step, -Goal) is semidet.
step_goal(named(Module, Row, _), Goal) =>
    Goal = Module:(hornbox_columns:row(Module, Row)).
step_goal(near_row(Module, Row, _, _), Goal) =>
    Goal = Module:(hornbox_columns:row(Module, Row)).
step_goal(near(Module, Clause), Goal) =>
    once(clause(Module:Head, _, Clause)),
    Goal = Module:Head.
step_goal(absent(Module, Negated), Goal) =>
    Goal = Module:(\+ Negated).
step_goal(Step, Goal) =>
    Step =.. [Name, Module, Plain|_],
    \+ memberchk(Name, [attempt, unlisted, remark]),
    Goal = Module:Plain.
