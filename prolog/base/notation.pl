/** <module> How numbers are read and written

The shim stands in front of the engine's own code for that, so a *notation* holds for every built-in:

  - In `plain`, 36.12 is a float, and a fraction is written as 903r25.
  - In `exact`, 36.12 is that fraction, and is written so. A literal with an exponent is still a float.

Each has a variant for the store's text, which spells 60000.0 as 6.0e+04. There a small `e` is only an
abbreviation, and a capital one marks a literal that stays a float.
*/

:- module(hornbox_notation,
          [ use_notation/1,             % +Notation
            is_exact_notation/0,
            in_notation/2,              % +Notation, :Goal
            meanwhile/3,                % :Set, :Goal, :Reset
            as_stored/1,                % :Goal
            has_read_odd_literal/0,
            read_usual_stored/3,        % +Stream, +Module, -Term
            read_again/5,               % +Stream, +Position, +Module, +Notation, -Term
            keeps_its_floats/1,         % @Term
            needs_plain_reading/1,      % @Exact
            with_kept_floats/3,         % +Exact, +Plain, -Term
            exact_value/2,              % +Number, -Exact
            with_exact_values/2,        % +Term0, -Term
            as_literal/2                % +Value0, -Value
          ]).
:- use_module(library(apply), [maplist/4]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(terms), [mapsubterms/3]).

:- meta_predicate
    in_notation(+, 0),
    meanwhile(0, 0, 0),
    as_stored(0).

notation_bit(plain, 0).
notation_bit(exact, 1).

current_bits(Bits) :-
    hornbox_shim:notation(Bits, Bits).

%!  use_notation(+Notation) is det.
use_notation(Notation) :-
    notation_bit(Notation, Bit),
    hornbox_shim:notation(_, Bit).

%!  is_exact_notation is semidet.
is_exact_notation :-
    current_bits(Bits),
    Bits /\ 1 =:= 1.

%!  in_notation(+Notation, :Goal) is semidet.
%   Within as_stored/1, it is the store's variant.
in_notation(Notation, Goal) :-
    notation_bit(Notation, Bit),
    current_bits(Old),
    New is Old /\ 2 \/ Bit,
    with_bits(Old, New, Goal).

%!  as_stored(:Goal) is semidet.
as_stored(Goal) :-
    current_bits(Old),
    New is Old \/ 2,
    with_bits(Old, New, Goal).

with_bits(Old, New, Goal) :-
    (   Old == New
    ->  once(Goal)
    ;   meanwhile(hornbox_shim:notation(_, New), Goal, hornbox_shim:notation(_, Old))
    ).

%!  meanwhile(:Set, :Goal, :Reset) is semidet.
%   The heartbeat can throw at any call, and would cut the cleanup of setup_call_cleanup/3 short.
meanwhile(Set, Goal, Reset) :-
    catch(( Set, ( Goal -> Reset ; Reset, fail ) ), Ball, ( Reset, throw(Ball) )).

%!  has_read_odd_literal is semidet.
%   Since the last call, a literal was read whose value does not tell how it was spelt, such as 1.0e-9.
has_read_odd_literal :-
    hornbox_shim:odd_literal.

%!  read_usual_stored(+Stream, +Module, -Term) is semidet.
%   Fails for a term with an odd literal or a syntax error. It is as quick as can be, since there may be millions.
read_usual_stored(Stream, Module, Term) :-
    ( hornbox_shim:odd_literal -> true ; true ),
    hornbox_shim:notation(Old, 2),
    ( Old == 1 -> hornbox_shim:notation(_, 3) ; true ),
    (   read_term(Stream, Term, [module(Module), syntax_errors(quiet)])
    ->  hornbox_shim:notation(_, Old),
        \+ hornbox_shim:odd_literal,
        \+ keeps_its_floats(Term)
    ;   hornbox_shim:notation(_, Old),
        fail
    ).

%!  read_again(+Stream, +Position, +Module, +Notation, -Term) is det.
%   Reads the last term once more. It began at Position.
read_again(Stream, Position, Module, Notation, Term) :-
    set_stream_position(Stream, Position),
    in_notation(Notation, read_term(Stream, Term, [module(Module)])).

%!  keeps_its_floats(@Term) is semidet.
%   In `askable`, between(0.0, 9.0) allows fractions and between(0, 9) does not. So that is always plain.
keeps_its_floats(Term) :-
    compound(Term),
    Term = (:- Directive),
    compound(Directive),
    compound_name_arity(Directive, Name, _),
    memberchk(Name, [askable, decision]).

%!  needs_plain_reading(@Exact) is semidet.
%   Exact was read in an exact memory, and may have a place where 1.0 does not mean what 1 does.
needs_plain_reading(Exact) :-
    is_exact_notation,
    once(( keeps_its_floats(Exact) ; sub_term(Part, Exact), is_random_draw(Part) )).

%   Between 0.0 and 1.0 it draws a float, and between 0 and 1 always 0.
is_random_draw(Goal) :-
    compound(Goal),
    Goal = random(Least, Most, _),
    once(( integer(Least) ; integer(Most) )).

%!  with_kept_floats(+Exact, +Plain, -Term) is det.
%   They are two readings of one text. Term has the variables of Exact.
with_kept_floats(Exact, Plain, Term) :-
    term_variables(Exact, Variables),
    term_variables(Plain, Variables),
    ( keeps_its_floats(Exact) -> Term = Plain ; with_plain_draws(Exact, Plain, Term) ).

with_plain_draws(Exact, Plain, Term) :-
    (   is_random_draw(Exact)
    ->  Term = Plain
    ;   compound(Exact)
    ->  compound_name_arguments(Exact, Name, Exacts),
        compound_name_arguments(Plain, _, Plains),
        maplist(with_plain_draws, Exacts, Plains, Arguments),
        compound_name_arguments(Term, Name, Arguments)
    ;   Term = Exact
    ).

%!  exact_value(+Number, -Exact) is det.
%   A float stands for the shortest decimal that reads back as it. An infinite one stays as it is.
exact_value(Number, Exact) :-
    (   float(Number),
        abs(Number) < inf
    ->  as_stored(( in_notation(plain, atom_string(Number, Text)), in_notation(exact, number_string(Read, Text)) )),
        Exact is rationalize(Read)
    ;   Exact = Number
    ).

%!  with_exact_values(+Term0, -Term) is det.
with_exact_values(Term0, Term) :-
    mapsubterms(exact_float, Term0, Term).

exact_float(Float, Exact) :-
    float(Float),
    exact_value(Float, Exact).

%!  as_literal(+Value0, -Value) is det.
%   A float that came as data is then what its digits would be in a rule.
as_literal(Value0, Value) :-
    (   float(Value0),
        is_exact_notation,
        abs(Value0) < 1.0e21,
        ( abs(Value0) >= 1.0e-8 ; Value0 == 0.0 )
    ->  exact_value(Value0, Value)
    ;   Value = Value0
    ).
