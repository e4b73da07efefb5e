/** <module> The calendar, and rows in force, on dates that are not known

Adding days is linear, but adding months or working days is not. Such a result is a variable that is at first only
roughly bounded. Where a model gives it a wrong value, the solver gets a *lemma*, a true statement that rules that out.
*/

:- module(hornbox_decide_dates,
          [ calendar_model/2,           % +Goal, -Same
            in_force_model/3            % +Module, +Goal, -Same
          ]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, max_list/2, member/2, min_list/2, min_member/2]).
:- use_module('../explain/words', [is_unknown/1]).
:- use_module('../library/calendar', []).
:- use_module('../library/days').
:- use_module('../memory/declared/effective', [dated_head/4, dated_series/3]).
:- use_module(calculation, [calculated/2, comparison/4, sign_formula/3, whole_sum/2]).
:- use_module(callees, [callee/3, is_plain_predicate/2]).
:- use_module(formulas).
:- use_module(notes).
:- use_module(solver, [model_number/3, note_function/2]).
:- use_module(sums).
:- use_module(unknowns).

%!  calendar_model(+Goal, -Same) is semidet.
calendar_model(Goal, Same) :-
    catch(model(Goal, Same), error(_, _), fail).

model(date_plus(Date, Period, Later), Same) =>
    unit(Period, Unit, Expression),
    day_sum(Date, Start),
    calculated(Expression, Value),
    whole_sum(Value, Count),
    shifted(Unit, Count, Start, End),
    date_term(End, Found),
    Same = (Later = Found).
model(date_difference(From, To, Period), Same) =>
    unit(Period, Unit, Count),
    maplist(day_sum, [From, To], [Start, End]),
    counted(Unit, Start, End, Expression),
    ( var(Count) -> Same = (Count is Expression) ; Same = (Count =:= Expression) ).
model(weekday(Date, Name), Same) =>
    day_sum(Date, Sum),
    number_term(Sum, Day),
    findall(Index-Own, weekday_name(Index, Own), Days),
    Same = (Rest is Day mod 7, member(Rest-Name, Days)).
model(date_parts(Date, Year, Month, DayOfMonth), Same) =>
    day_sum(Date, Sum),
    day_parts(Zero, 0, 1, 1),
    counted(months, []+Zero, Sum, Months),
    whole_sum(Months, Index),
    shifted(months, Index, []+Zero, First),
    difference_of(Sum, First, Since),
    number_term(Since, Days),
    Same = (Year is Months div 12, Month is Months mod 12 + 1, DayOfMonth is Days + 1).
model(Goal, Same) =>
    Goal =.. Parts,
    once(append(Start, [Given], Parts)),
    term_questions(Start, 0),
    append(Start, [Found], Open),
    Asked =.. Open,
    Same = (Asked, Given = Found).

unit(Period, Unit, Count) :-
    hornbox_calendar:period_unit(Period, Unit, Count),
    Unit \= seconds(_).

%   A time of day would be lost.
day_sum(Date, Sum) :-
    ( is_unknown(Date) -> true ; date_moment(Date, _), atom_length(Date, 10) ),
    date_sum(Date, Sum).

number_term(Sum, Term) :-
    (   Sum = []+Constant
    ->  Term = Constant
    ;   Sum = Terms+_,
        terms_questions(Terms, Questions),
        Term = '$unknown'(computed, Questions, 1, exact, Sum, none)
    ).

date_term(Sum, Date) :-
    (   Sum = []+Day
    ->  day_text(Day, Date)
    ;   noted(date(Sum), Known)
    ->  Date = Known
    ;   Sum = Terms+_,
        terms_questions(Terms, Questions),
        new_unknown(date, any, Questions, Date),
        date_sum(Date, Own),
        compared(=:=, Own, Sum, Axiom),
        arg(1, Date, Id),
        add_axiom(Id, Axiom),
        note(date(Sum), Date)
    ).

compared(Operator, Left, Right, Formula) :-
    difference_of(Left, Right, Difference),
    sign_formula(Operator, Difference, Formula).

shifted(Unit, Count, Start, End), memberchk(Unit-Length, [days-1, weeks-7]) =>
    multiple_of(Length, Count, Days),
    sum_of(Start, Days, End).
shifted(_, []+0, Start, End) =>
    End = Start.
shifted(Unit, []+Count, []+Day, End) =>
    shifted_day(Unit, Count, Day, Later),
    End = []+Later.
shifted(Unit, []+Count, Start, End) =>
    function(rising(shifted_day(Unit, Count), Start), End).
shifted(Unit, Count, []+Day, End) =>
    function(rising(days_after(Unit, Day), Count), End).
shifted(_, _, _, _) =>
    fail.

days_after(Unit, Day, Count, Later) :-
    shifted_day(Unit, Count, Day, Later).

counted(Unit, Start, End, Expression), memberchk(Unit-Length, [days-1, weeks-7]) =>
    difference_of(End, Start, Difference),
    number_term(Difference, Days),
    Expression = Days // Length.
counted(Unit, []+From, []+To, Count) =>
    whole_units(Unit, From, To, Count).
counted(Unit, Start, End, Count) =>
    (   Start = []+From
    ->  Definition = rising(whole_units(Unit, From), End)
    ;   End = []+To
    ->  multiple_of(-1, Start, Opposite),
        Definition = rising(units_before(Unit, To), Opposite)
    ;   Definition = counting(Unit, Start, End)
    ),
    function(Definition, Sum),
    number_term(Sum, Count).

units_before(Unit, To, Opposite, Count) :-
    From is -Opposite,
    whole_units(Unit, From, To, Count).

%   Definition is rising(Function, Argument) for one that never falls, or counting(Unit, Start, End).
function(Definition, [Variable-1]+0) :-
    (   noted(function_of(Definition), Known)
    ->  Variable = Known
    ;   findall(Term, ( arg(_, Definition, Terms+_), member(Term, Terms) ), All),
        terms_questions(All, Questions),
        new_variable(integer, Questions, _, Variable),
        note(function_of(Definition), Variable),
        first_bounds(Definition, [Variable-1]+0, Axiom),
        add_axiom(Variable, Axiom),
        note_function(Variable, hornbox_decide_dates:lemma(Definition, Variable))
    ).

%   They also bring the arguments into every model that has the result.
first_bounds(rising(shifted_day(Unit, Count), Start), End, Axiom) =>
    lengths(Unit, Count, Lengths),
    min_list(Lengths, Least),
    max_list(Lengths, Most),
    is_near(End, Start, Least-Most, Near),
    ( Unit = working_days(_) -> is_weekday(End, Working), both(Near, Working, Axiom) ; Axiom = Near ).
first_bounds(Definition, Result, Axiom) =>
    ( Definition = rising(Function, _) -> call(Function, 1, Value) ; Value = 1 ),
    threshold(Definition, Result, Value, Axiom).

is_weekday(Sum, Formula) :-
    number_term(Sum, Day),
    weekday_name(Saturday, saturday),
    comparison(>=, (Day - Saturday) mod 7, 2, Formula).

lengths(years, Count, Lengths) :-
    Months is 12 * Count,
    lengths(months, Months, Lengths).
lengths(months, Count, [Least, Most]) :-
    Usual is abs(Count) * 146_097 // 4800,
    Least is sign(Count) * max(28 * abs(Count), Usual - 7),
    Most is sign(Count) * min(31 * abs(Count), Usual + 7).
lengths(working_days(Holidays), Count, [Count, Most]) :-
    length(Holidays, Free),
    Most is sign(Count) * (7 * (abs(Count) + Free) // 5 + 3).

is_near(Sum, Other, Least-Most, Formula) :-
    difference_of(Sum, Other, Distance),
    compared(>=, Distance, []+Least, Above),
    compared(=<, Distance, []+Most, Below),
    both(Above, Below, Formula).

%   Fails if Model has the right value.
lemma(Definition, Variable, Model, Lemma, Same) :-
    model_number(Model, Variable, Taken),
    true_value(Definition, Model, Value),
    Value =\= Taken,
    Result = [Variable-1]+0,
    findall(Formula,
            (   member(Near, [Taken, Value]),
                member(Step, [0, 1]),
                Level is Near + Step,
                threshold(Definition, Result, Level, Formula)
            ;   steady_stretch(Definition, Model, Result, Formula)
            ),
            Formulas),
    all_of(Formulas, Lemma),
    findall(Formula,
            ( arg(_, Definition, Argument), Argument = _+_, sum_value(Model, Argument, Given), compared(=:=, Argument, []+Given, Formula) ),
            Sames),
    all_of(Sames, Same).

true_value(rising(Function, Argument), Model, Value) :-
    sum_value(Model, Argument, Given),
    call(Function, Given, Value).
true_value(counting(Unit, Start, End), Model, Value) :-
    maplist(sum_value(Model), [Start, End], [From, To]),
    whole_units(Unit, From, To, Value).

sum_value(Model, Terms+Constant, Value) :-
    foldl(add_term(Model), Terms, Constant, Value).

add_term(Model, Variable-Factor, Sum0, Sum) :-
    ( model_number(Model, Variable, Value) -> Sum is Sum0 + Factor * Value ; Sum = Sum0 ).

%   What it takes for Result to be at least Level.
threshold(Definition, Result, Level, Formula) :-
    compared(>=, Result, []+Level, IsReached),
    reaching(Definition, Level, Condition),
    negations([IsReached, Condition], [IsNot, Otherwise]),
    maplist(both, [IsReached, IsNot], [Condition, Otherwise], Ways),
    any_of(Ways, Formula).

reaching(rising(Function, Argument), Level, Formula) :-
    least_reaching(Function, Level, -10_000_000, 10_000_000, Least),
    compared(>=, Argument, []+Least, Formula).
reaching(counting(Unit, Start, End), Level, Formula) :-
    ( Level > 0 -> Count-Operator = Level-(>=) ; Count is Level - 1, Operator = (>) ),
    shifted(Unit, []+Count, Start, Limit),
    compared(Operator, End, Limit, Formula).

least_reaching(Function, Level, Low, High, Least) :-
    (   Low =:= High
    ->  Least = Low
    ;   Middle is (Low + High) div 2,
        call(Function, Middle, Value),
        (   Value >= Level
        ->  least_reaching(Function, Level, Low, Middle, Least)
        ;   Above is Middle + 1,
            least_reaching(Function, Level, Above, High, Least)
        )
    ).

%   Around the model's day, the shift has one length.
steady_stretch(rising(shifted_day(Unit, Count), Start), Model, End, Formula) :-
    sum_value(Model, Start, Day),
    shift_length(Unit-Count, Day, Length),
    maplist(stretch_end(Unit-Count, Length, Day), [-1, 1], [First, Last]),
    is_near(Start, []+0, First-Last, IsInside),
    is_near(End, Start, Length-Length, IsSteady),
    IsOutside is -IsInside,
    either(IsOutside, IsSteady, Formula).

shift_length(Unit-Count, Day, Length) :-
    shifted_day(Unit, Count, Day, Later),
    Length is Later - Day.

stretch_end(Shift, Length, Day, Step, End) :-
    between(1, 370, Distance),
    Next is Day + Step * Distance,
    ( Distance =:= 370 ; \+ shift_length(Shift, Next, Length) ),
    !,
    End is Next - Step.

%!  in_force_model(+Module, +Goal, -Same) is semidet.
%   A choice among the stored periods. Fails for a table whose rows may themselves be unknown.
in_force_model(Module, in_force(Date, Goal), (Periods, Owner:Head)) :-
    once(dated_head(Module:Goal, Owner:Head, Keys, Since)),
    callee(Owner, Head, Kind),
    ( Kind = changeable(_) -> true ; Kind = own(_), is_plain_predicate(Owner, Head) ),
    once(( is_unknown(Date) ; date_moment(Date, _) )),
    abstracted(Keys, General, _),
    dated_series(Owner:Head, General, Series),
    functor(Head, Name, _),
    findall(Own-First, ( member(Own-All, Series), arg(1, All, First-_) ), Starts),
    (   ground(Keys)
    ->  Early = Starts
    ;   findall(_-First, ( findall(Start, member(_-Start, Starts), Firsts), min_member(First, Firsts) ), Early)
    ),
    findall(Own-Period, ( member(Own-All, Series), period(All, Period) ), Spans),
    Periods = (   member(Keys-First, Early),
                  Date @< First,
                  throw(error(before_first_row(Name, Date, First), _))
              ;   member(Keys-period(Since, Next, Until), Spans),
                  Date @>= Since,
                  ( Next == none -> true ; Date @< Next ),
                  ( Until == none -> true ; Date @< Until )
              ).

period(Periods, period(Since, Next, After)) :-
    arg(Position, Periods, Since-Until),
    Following is Position + 1,
    ( arg(Following, Periods, Next-_) -> true ; Next = none ),
    (   ( Until == none ; Until == '9999-12-31' )
    ->  After = none
    ;   ( atom_length(Until, 10) -> Step = days(1) ; Step = seconds(1) ),
        hornbox_calendar:date_plus(Until, Step, After)
    ).
