/** <module> The built-ins that a plan may have, and those of them that the host can work out itself */

:- module(hornbox_plan_built_ins,
          [ is_pure_built_in/1,         % +Goal
            built_in_meaning//1         % +Goal
          ]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(names, [term_cell/2]).
:- use_module('../../analyse/steps', [comparison/3]).

%!  is_pure_built_in(+Goal) is semidet.
%   Its solutions depend on its arguments alone, and it has no other effect.
is_pure_built_in(Goal) :-
    functor(Goal, Name, Arity, _),
    (   Arity == 2,
        once(( comparison(Name, _, _) ; Name == is ))
    ->  \+ ( sub_term(Part, Goal), callable(Part), functor(Part, Function, _, _), changes_by_itself(Function) )
    ;   Arity == 2,
        comparison(_, _, Name)
    ->  true
    ;   memberchk(Name/Arity,
                  [ (=)/2, dif/2, compare/3, number/1, integer/1, float/1, rational/1, atom/1, string/1, atomic/1, is_list/1,
                    nonvar/1, missing/1, succ/2, plus/3, between/3, rounded/3, rounded/4, parse_time/2, parse_time/3,
                    date_plus/3, date_difference/3, weekday/2, date_parts/4, time_parts/4, local_time/3, bracketed/3,
                    atom_length/2, atom_concat/3, sub_atom/5, sub_atom_icasechk/3, upcase_atom/2, downcase_atom/2,
                    atom_number/2, atom_string/2, atom_chars/2, atom_codes/2, atomic_list_concat/2, atomic_list_concat/3,
                    string_concat/3, string_length/2, string_lower/2, string_upper/2, sub_string/5, split_string/4,
                    number_string/2, re_match/2, re_match/3, member/2, memberchk/2, nth0/3, nth1/3, last/2, length/2 ])
    ).

changes_by_itself(Function) :-
    memberchk(Function, [random, random_float, cputime, realtime, eval, roundtoward]).

%!  built_in_meaning(+Goal)// is semidet.
built_in_meaning(_ is Expression) ==>
    [is],
    expression(Expression, 40).
built_in_meaning(dif(Left, Right)) ==>
    built_in_meaning(Left \== Right).
built_in_meaning(Goal), Goal =.. [Name, Left, Right], comparison(Name, _, _) ==>
    [compare, Name],
    expression(Left, 40),
    expression(Right, 40).
built_in_meaning(Goal), Goal =.. [Name, Left, Right], comparison(_, _, Name) ==>
    [order, Name],
    operand(Left),
    operand(Right).
built_in_meaning(Goal) ==>
    { Goal =.. [Name, Term],
      memberchk(Name, [number, integer, float, atom, missing])
    },
    [has, Name],
    operand(Term).

operand(Term) -->
    ( { var(Term) } -> [v, Term] ; { term_cell(Term, Cell) }, [c, Cell] ).

expression(Term, _), ( var(Term) ; number(Term) ) ==>
    [leaf],
    operand(Term).
expression(-Term, Room) ==>
    expression(Term * -1, Room).
expression(abs(Term), Room), var(Term) ==>
    expression(max(Term, -Term), Room).
expression(Term, Room) ==>
    { succ(Less, Room),
      compound(Term),
      compound_name_arguments(Term, Name, [Left, Right]),
      function(Name, Function)
    },
    [Function],
    expression(Left, Less),
    expression(Right, Less).

function(Name, Function) :-
    (   Name == (/)
    ->  current_prolog_flag(iso, false),
        ( current_prolog_flag(prefer_rationals, true) -> Function = exactly ; Function = (/) )
    ;   memberchk(Name, [+, -, *, //, mod, min, max]),
        Function = Name
    ).
