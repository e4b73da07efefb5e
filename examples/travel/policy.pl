% A travel expenses policy. Load it with claim.xlsx and employee.csv, and ask: hornbox decide 'payable(c2)'.

:- key(claim(id)).
:- askable(claim{id: +, amount: -between(0.0, 100000.0), units: -between(1, 1000)}).
:- askable((has_receipt(+), on_sick_leave(+), approved(+), conference_hotel(+), with_client(+), had_public_transport(+))).
:- askable((heavy_luggage(+), flight_class(+, -[economy, premium, business]), flight_hours(+, -between(1, 24)))).
:- changeable((approved/1, has_receipt/1, flight_class/2)).

:- says(payable(C), "claim {C} is paid", "claim {C} is not paid").
:- says(by_staff(C), "claim {C} is from a member of staff", "claim {C} is not from a member of staff").
:- says(in_time(C), "claim {C} came in time", "claim {C} came too late").
:- says(has_receipt(C), "claim {C} has a receipt", "claim {C} has no receipt").
:- says(documented(C), "claim {C} needs no further proof", "claim {C} needs a receipt").
:- says(within_policy(C), "the amount of claim {C} is allowed", "the amount of claim {C} is more than is allowed").
:- says(excluded(C), "claim {C} is of a sort that is never paid", "nothing excludes claim {C}").
:- says(approved(C), "a director has approved claim {C}", "no director has approved claim {C}").
:- says(on_sick_leave(E), "{E} was on sick leave", "{E} was not on sick leave").
:- says(conference_hotel(C), "claim {C} is for a conference's own hotel", "claim {C} is not for a conference's own hotel").
:- says(with_client(C), "a client was at the meal of claim {C}", "no client was at the meal of claim {C}").
:- says(had_public_transport(C), "public transport ran for the trip of claim {C}", "no public transport ran for the trip of claim {C}").
:- says(heavy_luggage(C), "the trip of claim {C} was with heavy luggage", "the trip of claim {C} was without heavy luggage").
:- says(delay(C, Days), "claim {C} came after {Days} days").
:- says(amount(C, Amount), "claim {C} is for £{Amount}").
:- says(units(C, Units), "claim {C} covers {Units} nights, heads or miles").
:- says(night_cap(C, Cap), "a night of claim {C} may cost £{Cap}").

% 1. A claim is paid if it meets all of sections 2 to 9.
payable(C) :- by_staff(C), in_time(C), documented(C), within_policy(C), \+ excluded(C), authorised(C).

% 1.1 Only those who were employed on the day of the expense may claim.
by_staff(C) :- claim{id: C, employee: E, day: Day}, employee{name: E, joined: Joined}, Joined @=< Day.

% 2.1 Submit within 60 days.
in_time(C) :- delay(C, Days), Days =< 60.
% 2.2 After sick leave, submit within 120 days.
in_time(C) :- claim{id: C, employee: E}, on_sick_leave(E), delay(C, Days), Days =< 120.

% 3.1 Keep the receipt.
documented(C) :- has_receipt(C).
% 3.2 No receipt is needed up to £10.
documented(C) :- amount(C, Amount), Amount =< 10.
% 3.3 Mileage needs no receipt.
documented(C) :- kind(C, mileage).

% 4.1 A hotel may cost up to the cap of its city for each night.
within_policy(C) :- kind(C, hotel), amount(C, Amount), units(C, Nights), night_cap(C, Cap), Amount =< Cap * Nights.
% 4.2 A conference's own hotel may cost up to £250 a night.
within_policy(C) :- kind(C, hotel), conference_hotel(C), amount(C, Amount), units(C, Nights), Amount =< 250 * Nights.
% 5.1 A meal may cost £35 a head.
within_policy(C) :- kind(C, meal), amount(C, Amount), units(C, Heads), Amount =< 35 * Heads.
% 5.2 With a client, a meal may cost £70 a head.
within_policy(C) :- kind(C, meal), with_client(C), amount(C, Amount), units(C, Heads), Amount =< 70 * Heads.
% 6.1 A taxi may cost up to £60, where it is needed.
within_policy(C) :- kind(C, taxi), needs_taxi(C), amount(C, Amount), Amount =< 60.
% 7.1 A flight is in the class that its length allows.
within_policy(C) :- kind(C, flight), flight_class(C, Class), allowed_class(C, Class).
% 7.5 A train may cost up to £300.
within_policy(C) :- kind(C, train), amount(C, Amount), Amount =< 300.
% 7.6 A car of your own is paid at 45p a mile.
within_policy(C) :- kind(C, mileage), amount(C, Amount), units(C, Miles), Amount =< 0.45 * Miles.

night_cap(C, Cap) :- claim{id: C, city: City}, city_cap(City, Cap).

city_cap(City, 200) :- expensive(City).
city_cap(City, 130) :- \+ expensive(City).

expensive(london).
expensive(paris).
expensive(zurich).

% 6.2 A taxi is needed where no public transport runs.
needs_taxi(C) :- \+ had_public_transport(C).
% 6.3 A taxi is needed with heavy luggage.
needs_taxi(C) :- heavy_luggage(C).

allowed_class(_, economy).
% 7.2 Premium class is allowed from 6 hours.
allowed_class(C, premium) :- flight_hours(C, Hours), Hours >= 6.
% 7.3 Business class is allowed from 10 hours.
allowed_class(C, business) :- flight_hours(C, Hours), Hours >= 10.
% 7.4 A director may fly business class from 6 hours.
allowed_class(C, business) :- by_director(C), flight_hours(C, Hours), Hours >= 6.

% 8.1 Fines are never paid.
excluded(C) :- kind(C, fine).
% 8.2 No hotel is paid in your home city.
excluded(C) :- kind(C, hotel), claim{id: C, employee: E, city: City}, employee{name: E, home: City}.
% 8.3 Nothing is paid before it has been spent.
excluded(C) :- delay(C, Days), Days < 0.

% 9.1 Up to £1,000, a claim needs no approval.
authorised(C) :- amount(C, Amount), Amount =< 1000.
% 9.2 Above that, a director must approve it.
authorised(C) :- approved(C).

by_director(C) :- claim{id: C, employee: E}, employee{name: E, grade: director}.

kind(C, Kind) :- claim{id: C, kind: Kind}.

units(C, Units) :- claim{id: C, units: Units}.

amount(C, Amount) :- claim{id: C, amount: Amount}.

delay(C, Days) :-
    claim{id: C, day: Day, submitted: Submitted},
    parse_time(Day, Start),
    parse_time(Submitted, End),
    Days is round((End - Start) / 86400).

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
