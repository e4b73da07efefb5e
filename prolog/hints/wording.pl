/** <module> From a finding to a hint

A finding is found(Code, Part, Format, Terms, Fix), about a Part of a written clause. Format shows each
of Terms with ~w, in the clause's own variable names; '$text'(Text) is shown as it is. Fix is one of:

  - with(Old, New): the clause with that subterm replaced.
  - whole(Term): a clause or goal to stand in its place.
  - text(Format, Terms).
*/

:- module(hornbox_wording,
          [ finding_hint/3,             % +Written, +Finding, -Hint
            replaced/4,                 % +Term0, +Old, +New, -Term
            mended_term/3,              % +Written, +Finding, -Term
            likely_domain/2,            % +Written, -Domain
            with_body/3,                % +Written, +Body, -Term
            variable_for/3,             % +Written, +Name, -Variable
            new_variable/3              % +Written, +Stem, -Variable
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [max_list/2, member/2, min_list/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(terms), [mapargs/3]).
:- use_module('../base/messages', [shortened/3]).
:- use_module('../load/clauses/written', [part_place/3]).

%!  finding_hint(+Written, +Finding, -Hint) is det.
finding_hint(Written, found(Code, Part, Format, Terms, Fix), hint(Code, Place, Cause, Text)) :-
    part_place(Written, Part, Place),
    Written = written(Term, Names, Module, _, _),
    mended(Fix, Term, Mended),
    findall(Said-Shown,
            ( name_variables(Term-Mended, Term, Names),
              sentence(Module, Format, Terms, Said),
              fix_text(Module, Mended, Shown)
            ),
            [Cause-Text]).

mended(with(Old, New), Term, Mended) =>
    replaced(Term, Old, New, Whole),
    (   term_size(Whole, Cells),
        Cells > 160
    ->  Mended = text("~w", [New])
    ;   Mended = whole(Whole)
    ).
mended(Fix, _, Mended) =>
    Mended = Fix.

%   The store keeps a remembered clause's names, and the guest does not.
name_variables(All, Term, Names) :-
    maplist(name_variable, Names),
    term_singletons(Term, Once),
    maplist(=('$VAR'('_')), Once),
    (   Names == []
    ->  numbervars(All, 0, _, [singletons(true)])
    ;   term_variables(All, Unnamed),
        maplist(=('$VAR'('_')), Unnamed)
    ).

name_variable(Name=Variable) :-
    ignore(Variable = '$VAR'(Name)).

sentence(Module, Format, Terms, Text) :-
    maplist(brief(Module), Terms, Texts),
    format(string(Text), Format, Texts).

brief(_, '$text'(Given), Text) =>
    Text = Given.
brief(Module, Term, Text) =>
    with_output_to(string(Whole), write_goal(Module, 1000, Term)),
    shortened(Whole, 200, Text).

fix_text(Module, text(Format, Terms), Text) =>
    sentence(Module, Format, Terms, Text).
fix_text(Module, whole((?- Goal)), Text) =>
    with_output_to(string(Text), write_goal(Module, 1200, Goal)).
fix_text(Module, whole(Clause), Text) =>
    with_output_to(string(Text), ( write_goal(Module, 1200, Clause), put_char('.') )).

%   On one line, and spaced as people write: portray_clause/1 takes a line for each goal.
write_goal(Module, Room, Term) :-
    (   spaced(Module, Term, Priority, Left-LeftRoom, Joint, Right-RightRoom)
    ->  (   Priority > Room
        ->  format("(~@)", [write_goal(Module, 1200, Term)])
        ;   format("~@~w~@", [write_goal(Module, LeftRoom, Left), Joint, write_goal(Module, RightRoom, Right)])
        )
    ;   subsumes_term(\+ _, Term)
    ->  arg(1, Term, Negated),
        format("\\+ ~@", [write_goal(Module, 900, Negated)])
    ;   write_term(Term, [ quoted(true), numbervars(true), spacing(next_argument), module(Module), priority(Room),
                           max_depth(40), portray(false) ])
    ).

spaced(Module, Term, Priority, Left-LeftRoom, Joint, Right-RightRoom) :-
    compound(Term),
    compound_name_arguments(Term, Name, [Left, Right]),
    member(Type-Less, [xfy-0, xfx-1]),
    current_op(Priority, Type, Module:Name),
    Priority >= 700,
    !,
    (   Name == (:-)
    ->  RightRoom = 1000
    ;   RightRoom is Priority - Less
    ),
    (   Name == (',')
    ->  Joint = ", ",
        LeftRoom = Priority
    ;   format(string(Joint), " ~w ", [Name]),
        LeftRoom is Priority - 1
    ).

%!  replaced(+Term0, +Old, +New, -Term) is det.
%   A compound Old is replaced only where it is that very subterm.
replaced(Term0, Old, New, Term) :-
    replacing(Old, New, Term0, Term).

replacing(Old, New, Term0, Term) :-
    (   same_term(Term0, Old)
    ->  Term = New
    ;   compound(Term0)
    ->  mapargs(replacing(Old, New), Term0, Term)
    ;   Term = Term0
    ).

%!  mended_term(+Written, +Finding, -Term) is semidet.
mended_term(written(Term0, _, _, _, _), found(_, _, _, _, Fix), Term) :-
    (   Fix = with(Old, New)
    ->  replaced(Term0, Old, New, Term)
    ;   Fix = whole(Term)
    ).

%!  likely_domain(+Written, -Domain) is det.
%   For CLP(FD): wide enough for the numbers that the clause has.
likely_domain(written(Term, _, _, _, _), '..'(Least, Most)) :-
    findall(Number, ( sub_term(Number, Term), integer(Number) ), Numbers),
    min_list([0|Numbers], Lowest),
    max_list([100|Numbers], Highest),
    Most is 10 * max(Highest, -Lowest),
    Least is sign(Lowest) * Most.

%!  with_body(+Written, +Body, -Term) is det.
with_body(written((?- _), _, _, _, _), Body, Term) =>
    Term = (?- Body).
with_body(written((Head :- _), _, _, _, _), Body, Term) =>
    Term = (Head :- Body).

%!  variable_for(+Written, +Name, -Variable) is det.
%   A new variable, written as Name with a capital.
variable_for(Written, Name, Variable) :-
    sub_atom(Name, 0, 1, _, First),
    upcase_atom(First, Capital),
    atom_concat(First, Rest, Name),
    atom_concat(Capital, Rest, Stem),
    new_variable(Written, Stem, Variable).

%!  new_variable(+Written, +Stem, -Variable) is det.
%   Variable is written as Stem, or as Stem and a number where the clause has that name already.
new_variable(written(_, Names, _, _, _), Stem, '$VAR'(Name)) :-
    (   Name = Stem
    ;   between(1, inf, Number),
        atom_concat(Stem, Number, Name)
    ),
    \+ memberchk(Name=_, Names),
    !.
