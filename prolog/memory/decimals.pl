/** <module> Which memories are exact

A memory's *decimals* are the last of `plain`, `implied`, `float` and `exact` that any of its sources gives it:
a table or one of our declarations implies that it is exact, and decimals/1 says either. An image is exact if one
of its memories is. Then `/` is exact, and so are the literals of all that do not say `float`: a rate from a plain
memory would otherwise bring its noise into the sum that uses it.

That cannot change once anything has been read. So the host is then asked for an image that knows it from the start.
*/

:- module(hornbox_decimals,
          [ is_decimals_declaration/1,  % @Directive
            declare_decimals/2,         % +Module, +Directive
            imply_decimals/1,           % +Module
            preset_decimals/2,          % +Name, +Decimals
            foresee_decimals/2,         % +Home, +Text
            foresee/2,                  % +Home, +Decimals
            is_exact_image/0,
            memory_decimals/2,          % +Home, -Decimals
            module_notation/2,          % +Module, -Notation
            use_notation_of/1,          % +Module
            only_trying/1               % +Truth
          ]).
:- use_module(library(lists), [member/2, nth0/3]).
:- use_module(declarations, [is_our_declaration/1, is_own_goal/2, stored_declaration/3]).
:- use_module('../base/host', [can_restart/0, emit/2, refuse/3, warn/2]).
:- use_module(memories, [loading/2, memory_module/2, module_home/2]).
:- use_module('../base/notation', [use_notation/1]).
:- use_module(tables/ordering, [guard_order/0]).
:- use_module(tables/stamps, [make_stamps_exact/0]).
:- use_module(predicates, [own_predicate/2]).
:- use_module(aliases, [ask_for/1]).

:- dynamic
    decimals/2,                         % The name of a memory, its decimals unless they are plain
    float_module/1,                     % A module whose own file says `float`
    is_guarded/0,
    is_trying/0.

%!  is_decimals_declaration(@Directive) is semidet.
is_decimals_declaration(Directive) :-
    compound(Directive),
    compound_name_arity(Directive, decimals, 1).

%!  declare_decimals(+Module, +Directive) is det.
declare_decimals(Module, decimals(Given)) :-
    home_of(Module, Home),
    (   Given \== exact,
        Given \== float
    ->  refuse(invalid_argument, "Write decimals(exact), or decimals(float) for numerical work.", [])
    ;   Given == float,
        Module \== Home,
        \+ loading(_, program)
    ->  assertz(float_module(Module)),
        use_notation(plain)
    ;   raise(Home, Given),
        forall(( Given == float, memory_decimals(Home, exact) ),
               warn("decimals(float) has no effect, since the memory also says decimals(exact).", []))
    ).

%!  imply_decimals(+Module) is det.
imply_decimals(Module) :-
    home_of(Module, Home),
    raise(Home, implied).

home_of(Module, Home) :-
    ( module_home(Module, Known) -> Home = Known ; Home = user ).

%!  only_trying(+Truth) is det.
%   While clauses are read for the store, their declarations take no effect.
only_trying(Truth) :-
    retractall(is_trying),
    forall(Truth == true, assertz(is_trying)).

raise(Home, Given) :-
    (   changes_reading(Home, Given)
    ->  (   is_trying
        ->  emit(ran_goals, @(true))
        ;   can_restart
        ->  format(atom(Need), "decimals(~w)", [Given]),
            ask_for([Need])
        ;   refuse(invalid_argument, "This changes how decimals are read, and some have been read already. \c
                                      Start the first file with `:- decimals(exact).` or `:- decimals(float).`", [])
        )
    ;   note_decimals(Home, Given)
    ).

note_decimals(Home, Given) :-
    forall(memory_module(Name, Home), preset_decimals(Name, Given)).

changes_reading(Home, Given) :-
    memory_module(Name, Home),
    findall(Memory-Decimals, decimals(Memory, Decimals), Now),
    ( memberchk(Name-Old, Now) -> is_later(Given, Old) ; true ),
    findall(Memory-Decimals, ( Memory-Decimals = Name-Given ; member(Memory-Decimals, Now), Memory \== Name ), Then),
    reading(Name, Now, Before),
    reading(Name, Then, After),
    Before \== After,
    !.

%   Whether division is exact, and the notation of the memory Name.
reading(Name, All, Division-Notation) :-
    ( member(_-Decimals, All), Decimals \== float -> Division = exact ; Division = plain ),
    ( memberchk(Name-float, All) -> Notation = plain ; Notation = Division ).

is_later(Later, Earlier) :-
    Order = [implied, float, exact],
    nth0(High, Order, Later),
    nth0(Low, Order, Earlier),
    High > Low,
    !.

%!  preset_decimals(+Name, +Decimals) is det.
%   For an image in which this changes the meaning of nothing that has been read.
preset_decimals(Name, Given) :-
    forall(( Given \== float, \+ is_guarded ), ( assertz(is_guarded), guard_order, make_stamps_exact )),
    (   decimals(Name, Old),
        \+ is_later(Given, Old)
    ->  true
    ;   retractall(decimals(Name, _)),
        assertz(decimals(Name, Given)),
        forall(is_exact_image, divide_exactly)
    ).

%!  is_exact_image is semidet.
is_exact_image :-
    decimals(_, Decimals),
    Decimals \== float,
    !.

%   A loop that squares a fraction doubles its digits with each turn, and would never end.
divide_exactly :-
    set_prolog_flag(prefer_rationals, true),
    set_prolog_flag(max_rational_size, 2048),
    set_prolog_flag(max_rational_size_action, float).

%!  foresee_decimals(+Home, +Text) is det.
%   Takes the declarations of Text before any of it is loaded, so that it does not matter where they stand.
foresee_decimals(Home, Text) :-
    (   member(Start, ["decimals(", "askable(", "changeable(", "decision(", "says(", "columns(", "key(", "enforce(", "effective(", "trusts("]),
        sub_string(Text, _, _, _, Start)
    ->  string_concat(Text, "\n.", Ended),
        setup_call_cleanup(open_string(Ended, Stream), declared_decimals(Stream, Home, [], Found), close(Stream)),
        forall(once(( member(Given, [exact, float, implied]), memberchk(Given, Found) )), foresee(Home, Given)),
        forall(memberchk(implied, Found), foresee(Home, implied)),
        use_notation_of(Home)
    ;   true
    ).

%!  foresee(+Home, +Decimals) is det.
%   An image that has read nothing yet can simply take them.
foresee(Home, Given) :-
    ( ( own_predicate(_, _) ; stored_declaration(_, _, _) ) -> raise(Home, Given) ; note_decimals(Home, Given) ).

%   Defined has the heads so far, since a program may have a predicate with one of our names.
declared_decimals(Stream, Home, Defined, Found) :-
    (   \+ at_end_of_stream(Stream)
    ->  % After a quiet error, the engine takes no notice of inference limits.
        catch(read_term(Stream, Term, [module(Home)]), error(syntax_error(_), _), true),
        (   subsumes_term((:- _), Term),
            Term = (:- Directive),
            is_our_declaration(Directive),
            \+ is_own_goal(Home, Directive),
            \+ ( functor(Directive, Name, Arity), memberchk(Name/Arity, Defined) )
        ->  ( Directive = decimals(Given) -> true ; Given = implied ),
            Found = [Given|More],
            declared_decimals(Stream, Home, Defined, More)
        ;   ( subsumes_term((_ :- _), Term) -> arg(1, Term, Head) ; Head = Term ),
            is_our_declaration(Head)
        ->  functor(Head, Name, Arity),
            declared_decimals(Stream, Home, [Name/Arity|Defined], Found)
        ;   declared_decimals(Stream, Home, Defined, Found)
        )
    ;   Found = []
    ).

%!  memory_decimals(+Home, -Decimals) is det.
memory_decimals(Home, Decimals) :-
    ( memory_module(Name, Home), decimals(Name, Known) -> Decimals = Known ; Decimals = plain ).

%!  module_notation(+Module, -Notation) is det.
module_notation(Module, Notation) :-
    (   is_exact_image,
        \+ float_module(Module),
        \+ ( module_home(Module, Home), memory_decimals(Home, float) )
    ->  Notation = exact
    ;   Notation = plain
    ).

%!  use_notation_of(+Module) is det.
use_notation_of(Module) :-
    module_notation(Module, Notation),
    use_notation(Notation).
