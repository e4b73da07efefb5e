% A travel expenses policy. docs/decide.md shows how to load it with its tables, and ask: hornbox decide 'payable(c2)'.

:- key(claim(id)).
:- askable(claim{id: +, amount: -between(0.0, 100000.0), units: -between(1, 1000)}).
:- askable((has_receipt(+), on_sick_leave(+), approved(+), conference_hotel(+), with_client(+), had_public_transport(+))).
:- askable((heavy_luggage(+), flight_class(+, -[economy, premium, business]), flight_hours(+, -between(1, 24)))).
:- changeable((approved/1, has_receipt/1, flight_class/2)).
:- columns(mileage_rate(since:date, rate:decimal)).
:- key(mileage_rate(since)).
:- effective(mileage_rate(since)).

:- says(payable(C), "claim {C} is paid", "claim {C} is not paid").
:- says(by_staff(C), "claim {C} is from a member of staff", "claim {C} is not from a member of staff").
:- says(in_time(C), "claim {C} came in time", "claim {C} came too late").
:- says(has_receipt(C), "claim {C} has a receipt", "claim {C} has no receipt").
:- says(documented(C), "claim {C} needs no further proof", "claim {C} needs a receipt").
:- says(within_policy(C), "claim {C} is within the limits", "claim {C} is over the limits").
:- says(excluded(C), "a rule excludes claim {C}", "nothing excludes claim {C}").
:- says(approved(C), "a director has approved claim {C}", "no director has approved claim {C}").
:- says(on_sick_leave(E), "{E} was on sick leave", "{E} was not on sick leave").
:- says(conference_hotel(C), "claim {C} is for a conference's own hotel", "claim {C} is not for a conference's own hotel").
:- says(with_client(C), "a client was at the meal of claim {C}", "no client was at the meal of claim {C}").
:- says(had_public_transport(C), "public transport ran for the trip of claim {C}", "no public transport ran for the trip of claim {C}").
:- says(heavy_luggage(C), "the trip of claim {C} was with heavy luggage", "the trip of claim {C} was without heavy luggage").
:- says(cost(C, Amount, Units), "claim {C} is for £{Amount}, and its units are {Units}").
:- says(authorised(C), "claim {C} has the approval that it needs", "claim {C} lacks the approval that it needs").
:- says(cap(_, Cap), "the limit for each is £{Cap}", "no limit in pounds applies").
:- says(class(Grade, Hours, Class), "grade {Grade} may fly {Class} for {Hours} hours", "grade {Grade} may not fly {Class} for {Hours} hours").

% 1. A claim is paid if it meets all of sections 2 to 8.
payable(C) :- by_staff(C), in_time(C), documented(C), within_policy(C), \+ excluded(C), authorised(C).

% 1.1 Only those who were employed on the day of the expense may claim.
by_staff(C) :- claim{id: C, employee: E, day: Day}, employee{name: E, joined: Joined}, Joined @=< Day.

% 2.1 Submit within two months.
in_time(C) :- submitted_within(C, months(2)).
% 2.2 After sick leave, submit within four months.
in_time(C) :- claim{id: C, employee: E}, on_sick_leave(E), submitted_within(C, months(4)).

% 3.1 Keep the receipt.
documented(C) :- has_receipt(C).
% 3.2 No receipt is needed up to £10, or for mileage.
documented(C) :- claim{id: C, kind: Kind, amount: Amount}, ( Kind == mileage ; Amount =< 10 ).

% 4. An expense may cost up to its limit for each night, head, trip or mile.
within_policy(C) :- cost(C, Amount, Units), cap(C, Cap), Amount =< Cap * Units.
% 4.1 A conference's own hotel may cost up to £250 a night.
within_policy(C) :- claim{id: C, kind: hotel}, conference_hotel(C), cost(C, Amount, Nights), Amount =< 250 * Nights.
% 4.2 With a client, a meal may cost £70 a head.
within_policy(C) :- claim{id: C, kind: meal}, with_client(C), cost(C, Amount, Heads), Amount =< 70 * Heads.
% 5. A flight is in a class that its length and the traveller's grade allow.
within_policy(C) :-
    claim{id: C, kind: flight, employee: E}, employee{name: E, grade: Grade},
    flight_class(C, Class), flight_hours(C, Hours), class(Grade, Hours, Class).

cap(C, Cap) :- claim{id: C, kind: Kind, city: City}, \+ memberchk(Kind, [flight, mileage]), limit(Kind, City, Cap).
% A car of your own is paid at the rate of the day.
cap(C, Rate) :- claim{id: C, kind: mileage, day: Day}, in_force(Day, mileage_rate{rate: Rate}).

mileage_rate('2011-04-06', 0.45).
mileage_rate('2026-04-06', 0.55).

% 6. No taxi is paid where public transport runs, unless you have heavy luggage.
excluded(C) :- claim{id: C, kind: taxi}, had_public_transport(C), \+ heavy_luggage(C).
% 7.1 Fines are never paid.
excluded(C) :- claim{id: C, kind: fine}.
% 7.2 No hotel is paid in your home city.
excluded(C) :- claim{id: C, kind: hotel, employee: E, city: City}, employee{name: E, home: City}.
% 7.3 Nothing is paid before it has been spent.
excluded(C) :- claim{id: C, day: Day, submitted: Submitted}, Submitted @< Day.

% 8. Above £1,000, a director must approve a claim.
authorised(C) :- claim{id: C, amount: Amount}, ( Amount =< 1000 ; approved(C) ).

cost(C, Amount, Units) :- claim{id: C, amount: Amount, units: Units}.

submitted_within(C, Period) :- claim{id: C, day: Day, submitted: Submitted}, date_plus(Day, Period, Last), Submitted @=< Last.

% What the office has noted so far.
has_receipt(c1).
has_receipt(c2).
has_receipt(c5).
has_receipt(c6).
has_receipt(c7).
flight_class(c6, business).
flight_hours(c6, 7).
had_public_transport(c5).

known_false(on_sick_leave(_)).
known_false(approved(c6)).
known_false(conference_hotel(c2)).
known_false(heavy_luggage(c5)).
