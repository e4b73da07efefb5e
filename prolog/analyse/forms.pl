/** <module> What a goal is

Every interpreter and every walk over rules asks here, so they all agree. A goal's *form* is one of

  - `unknown`, for a variable or anything else that cannot be called as it stands
  - `true` and `cut`
  - and(First, Then), or(Either, Or), and if(Arrow, Condition, Then, Else), where Arrow is `->` or `*->`
  - in(Module, Goal), for a qualified goal
  - row(Module, Row), for a goal that names columns
  - planned(Module, Goal, Plan), which means the same as Goal: see scans.pl
  - not(Goal), forall(Case, Claim), once(Goal), ignore(Goal) and catch(Goal, Ball, Recovery)
  - apply(What), where What is closure(Closure, Extra), grammar(Body, List, Rest) or lambda(Parameters, Body, Extra)
  - collect(Name, Template, Goal, Result), for findall/3 and the aggregates. Goal may have `^`.
  - select(Goal), for limit/2 and the others that give some of a goal's solutions, or sort them
  - `call`, for any other predicate
*/

:- module(hornbox_forms,
          [ goal_form/3,                % +Module, @Goal, -Form
            standard_form/2,            % @Goal, -Form
            inner_goal/5,               % +Module, +Goal, +Form, -Way, -Inner
            applied_goal/2,             % +What, -Goal
            control_goal/2,             % @Body, -Goal
            conjuncts/2,                % @Body, -Goals
            conjunction/2,              % +Goals, -Body
            unquantified/2,             % @Quantified, -Goal
            unquantified/3,             % @Quantified, -Goal, -Bound
            qualified_module/3,         % +Module, +Qualifier, -Inner
            planned_goal/4,             % @Goal, -Original, -Module, -Plan
            meta_arguments/3,           % +Module, +Goal, -Specifiers
            extended_goal/3             % +Closure, +Extra, -Goal
          ]).
:- use_module(library(lists), [append/3, member/2, nth1/3, same_length/2]).
:- use_module('../memory/aliases', [alias_home/2, qualifier_in/3]).
:- use_module('../memory/memories', [module_home/2]).
:- use_module('../memory/predicates', [defining_module/3]).
:- use_module('../memory/tables/columns', [row_goal/3]).
:- use_module('../engine/attributes', [attribute/3]).

:- set_module(hornbox_probe:base(system)).

%!  goal_form(+Module, @Goal, -Form) is det.
%   A memory that has its own forall/2, say, calls that one.
goal_form(Module, Goal, Form) :-
    (   nonvar(Goal),
        Goal = _:_
    ->  qualified_form(Module, Goal, Found)
    ;   ( Module == hornbox_columns ; Module == hornbox_scans ),
        qualified_form(Module, Module:Goal, Ours),
        Ours \= in(_, _)
    ->  Found = Ours
    ;   control_form(Goal, Control)
    ->  Found = Control
    ;   library_form(Goal, Usual),
        functor(Goal, Name, Arity),
        \+ defining_module(Module, Name/Arity, _)
    ->  Found = Usual
    ;   Found = call
    ),
    Form = Found.

%!  standard_form(@Goal, -Form) is det.
%   For text that belongs to no module yet. A qualified goal is a `call`.
standard_form(Goal, Form) :-
    ( control_form(Goal, Found) -> true ; library_form(Goal, Found) -> true ; Found = call ),
    Form = Found.

qualified_form(Module, Goal, Form) :-
    (   planned_goal(Goal, Original, Inner, Plan)
    ->  Form = planned(Inner, Original, Plan)
    ;   row_goal(Goal, Inner, Row)
    ->  Form = row(Inner, Row)
    ;   Goal = Qualifier:Plain,
        atom(Qualifier)
    ->  % The loader has renamed each `user` that meant another memory, so one that is left was computed.
        ( Qualifier == user -> Inner = user ; qualified_module(Module, Qualifier, Inner) ),
        Form = in(Inner, Plain)
    ;   Form = unknown
    ).

control_form(true, Form) => Form = true.
control_form(!, Form) => Form = cut.
control_form($, Form) => Form = cut.
control_form((First, Then), Form) => Form = and(First, Then).
control_form((If -> Then ; Else), Form) => Form = if(->, If, Then, Else).
control_form((If *-> Then ; Else), Form) => Form = if(*->, If, Then, Else).
control_form((Either ; Or), Form) => Form = or(Either, Or).
control_form((If -> Then), Form) => Form = if(->, If, Then, fail).
control_form((If *-> Then), Form) => Form = if(*->, If, Then, fail).
control_form(\+ Goal, Form) => Form = not(Goal).
control_form(Goal, Form) => \+ callable(Goal), Form = unknown.

library_form(not(Goal), Form) => Form = not(Goal).
library_form(tnot(Goal), Form) => Form = not(Goal).
library_form(forall(Case, Claim), Form) => Form = forall(Case, Claim).
library_form(once(Goal), Form) => Form = once(Goal).
library_form(ignore(Goal), Form) => Form = ignore(Goal).
library_form(catch(Goal, Ball, Recovery), Form) => Form = catch(Goal, Ball, Recovery).
library_form(phrase(Body, List), Form) => Form = apply(grammar(Body, List, [])).
library_form(phrase(Body, List, Rest), Form) => Form = apply(grammar(Body, List, Rest)).
library_form(findall(Template, Goal, All), Form) => Form = collect(findall, Template, Goal, All).
library_form(bagof(Template, Goal, All), Form) => Form = collect(bagof, Template, Goal, All).
library_form(setof(Template, Goal, All), Form) => Form = collect(setof, Template, Goal, All).
library_form(aggregate(Template, Goal, Result), Form) => Form = collect(aggregate, Template, Goal, Result).
library_form(aggregate_all(Template, Goal, Result), Form) => Form = collect(aggregate_all, Template, Goal, Result).
library_form(limit(_, Goal), Form) => Form = select(Goal).
library_form(offset(_, Goal), Form) => Form = select(Goal).
library_form(distinct(Goal), Form) => Form = select(Goal).
library_form(distinct(_, Goal), Form) => Form = select(Goal).
library_form(order_by(_, Goal), Form) => Form = select(Goal).
library_form(call_nth(Goal, _), Form) => Form = select(Goal).
library_form(Goal, Form) =>
    compound(Goal),
    compound_name_arity(Goal, Name, _),
    (   Name == call
    ->  compound_name_arguments(Goal, _, [Closure|Extra]),
        Form = apply(closure(Closure, Extra))
    ;   Name == (>>),
        compound_name_arguments(Goal, _, [Parameters, Body|Extra]),
        Form = apply(lambda(Parameters, Body, Extra))
    ).

%!  inner_goal(+Module, +Goal, +Form, -Way, -Inner) is nondet.
%   Goal, which has that Form, may call Inner in Module. Inner is unbound if only a run can tell it. Way is
%   `positive`, `tested` if only some of its solutions count, `aggregated` or `negated`.
inner_goal(_, _, Form, Way, Inner), memberchk(Form, [and(First, Second), or(First, Second)]) =>
    Way = positive,
    ( Inner = First ; Inner = Second ).
inner_goal(_, _, if(_, If, Then, Else), Way, Inner) =>
    member(Way-Inner, [tested-If, positive-Then, positive-Else]).
inner_goal(_, Goal, not(Negated), Way, Inner) =>
    ( Goal = tnot(_) -> Way = tested ; Way = negated ),
    Inner = Negated.
inner_goal(_, _, forall(Case, Claim), Way, Inner) =>
    Way = negated,
    ( Inner = Case ; Inner = Claim ).
inner_goal(_, _, collect(_, _, Quantified, _), Way, Inner) =>
    Way = aggregated,
    unquantified(Quantified, Inner).
inner_goal(_, _, apply(lambda(Parameters, Body, Arguments)), Way, Inner) =>
    Way = positive,
    ignore(( lambda_arguments(Parameters, Arguments, _, Extra), extended_goal(Body, Extra, Inner) )).
inner_goal(Module, Goal, Form, Way, Inner) =>
    ( Form = apply(_) -> Way = positive ; Way = tested ),
    meta_arguments(Module, Goal, Specifiers),
    nth1(Position, Specifiers, Specifier),
    arg(Position, Goal, Argument),
    argument_goal(Specifier, Argument, Inner).

argument_goal(^, Quantified, Goal) =>
    unquantified(Quantified, Goal).
argument_goal(//, Grammar, Goal) =>
    ignore(applied_goal(grammar(Grammar, _, _), Goal)).
argument_goal(Count, Closure, Goal) =>
    integer(Count),
    length(Extra, Count),
    ignore(applied_goal(closure(Closure, Extra), Goal)).

%!  applied_goal(+What, -Goal) is semidet.
%   The form apply(What) runs as call(Goal). Fails where it would throw before that.
applied_goal(closure(Closure, Extra), Goal) :-
    ( Extra == [] -> Goal = Closure ; extended_goal(Closure, Extra, Goal) ).
applied_goal(grammar(Body, List, Rest), Goal) :-
    nonvar(Body),
    \+ \+ ( memberchk(List, [[], [_|_]]), memberchk(Rest, [[], [_|_]]) ),
    catch(dcg_translate_rule((phrase --> Body), (phrase(List, Rest) :- Goal)), error(_, _), fail),
    \+ subsumes_term(phrase(_, _, _), Goal).
applied_goal(lambda(Written, Body, Arguments), (Pairs, call(Goal))) :-
    copy_term(Written-Body, Parameters-Copy),
    ( subsumes_term(_/_, Written) -> Written = Free/_, Parameters = Free/_ ; true ),
    lambda_arguments(Parameters, Arguments, Pairs, Extra),
    extended_goal(Copy, Extra, Goal).

lambda_arguments(Written, Arguments, Parameters = Taken, Extra) :-
    ( subsumes_term(_/_, Written) -> arg(2, Written, Parameters) ; Parameters = Written ),
    is_list(Parameters),
    same_length(Parameters, Taken),
    append(Taken, Extra, Arguments).

%!  control_goal(@Body, -Goal) is nondet.
%   Goal is in Body, with only commas, semicolons and arrows around it.
control_goal(Body, Goal) :-
    (   control_form(Body, Form),
        memberchk(Form, [and(_, _), or(_, _), if(_, _, _, _)])
    ->  arg(_, Body, Part),
        control_goal(Part, Goal)
    ;   Goal = Body
    ).

%!  conjuncts(@Body, -Goals:list) is det.
conjuncts(Body, Goals) :-
    conjuncts(Body, Found, []),
    Goals = Found.

conjuncts((First, Then), Goals, Tail) =>
    conjuncts(First, Goals, Later),
    conjuncts(Then, Later, Tail).
conjuncts(Goal, Goals, Tail) =>
    Goals = [Goal|Tail].

%!  conjunction(+Goals:list, -Body) is det.
conjunction([Only], Body) =>
    Body = Only.
conjunction([First|More], Body) =>
    Body = (First, Then),
    conjunction(More, Then).

%!  unquantified(@Quantified, -Goal) is det.
%!  unquantified(@Quantified, -Goal, -Bound:list) is det.
%   Quantified is Goal behind a `^` for each of Bound.
unquantified(Quantified, Goal) :-
    unquantified(Quantified, Goal, _).

unquantified(Own^Inner, Goal, Bound) =>
    Bound = [Own|More],
    unquantified(Inner, Goal, More).
unquantified(Qualifier:Quantified, Goal, Bound), nonvar(Quantified), Quantified = _^_ =>
    Goal = Qualifier:Inner,
    unquantified(Quantified, Inner, Bound).
unquantified(Plain, Goal, Bound) =>
    Goal-Bound = Plain-[].

%!  qualified_module(+Module, +Qualifier, -Inner) is det.
%   Qualifier:Goal, in a rule of Module, calls what Inner defines.
qualified_module(Module, Qualifier, Inner) :-
    (   module_home(Module, Home)
    ->  qualifier_in(Home, Qualifier, Meant)
    ;   Meant = Qualifier
    ),
    (   alias_home(Meant, Other)
    ->  Inner = Other
    ;   Inner = Meant
    ).

%!  planned_goal(@Goal, -Original, -Module, -Plan) is semidet.
planned_goal(Goal, Original, Module, Plan) :-
    strip_module(user:Goal, hornbox_scans, Plain),
    nonvar(Plain),
    Plain = planned(Original, Module, Plan).

%!  meta_arguments(+Module, +Goal, -Specifiers:list) is semidet.
%   Goal calls a meta-predicate: the memory's own, a built-in or a library's. The last two are asked
%   of another module, since asking links the library's predicate into the module that is asked.
meta_arguments(Module, Goal, Specifiers) :-
    compound(Goal),
    compound_name_arity(Goal, Name, Arity),
    (   Name == call
    ->  Extra is Arity - 1,
        findall(?, between(1, Extra, _), Rest),
        Specifiers = [Extra|Rest]
    ;   (   defining_module(Module, Name/Arity, Owner)
        ->  attribute(Owner:Goal, meta_predicate, Declaration)
        ;   predicate_property(hornbox_probe:Goal, meta_predicate(Declaration))
        ),
        compound_name_arguments(Declaration, _, Specifiers)
    ).

%!  extended_goal(+Closure, +Extra:list, -Goal) is semidet.
%   Goal is what call/N would run. Fails when Closure is not known yet.
extended_goal(Closure, _, _) :-
    \+ callable(Closure),
    !,
    fail.
extended_goal(Qualifier:Closure, Extra, Qualifier:Goal) :-
    !,
    extended_goal(Closure, Extra, Goal).
extended_goal(Closure, Extra, Goal) :-
    (   compound(Closure)
    ->  compound_name_arguments(Closure, Name, Given)
    ;   Name = Closure,
        Given = []
    ),
    append(Given, Extra, Arguments),
    Goal =.. [Name|Arguments].
