% A policy for a shop's support agent, whose tools are on an MCP server called shop.
% Copy it to .hornbox/memories/gate/knowledge.pl.

deny(Call, "Look the order up first.") :-
    refund(Call, Order, _), \+ paid(Call, Order, _).
deny(Call, "Refunds may not pass what was paid.") :-
    refund(Call, Order, Amount), paid(Call, Order, Paid),
    aggregate_all(sum(Earlier), refunded(Call, Order, Earlier), Before),
    Before + Amount > Paid.
deny(Call, "A refund needs an order, and an amount above zero.") :-
    tool(Call, mcp(shop, refund)), \+ ( refund(Call, _, Amount), Amount > 0 ).

ask(Call, "A refund of more than 100 needs a person.") :-
    refund(Call, _, Amount), Amount > 100.

refund(Call, Order, Amount) :-
    tool(Call, mcp(shop, refund)), argument(Call, order, Order), argument(Call, amount, Amount).

paid(Call, Order, Paid) :-
    earlier(Call, Lookup), tool(Lookup, mcp(shop, order)), result(Lookup, id, Order), result(Lookup, [payment, total], Paid).

% One that is still running counts too.
refunded(Call, Order, Amount) :-
    earlier(Call, Other), tool(Other, mcp(shop, refund)), \+ failed(Other), refund(Other, Order, Amount).

lookup(returns(mcp(shop, order, '{"id": "o1"}'), '{"id": "o1", "payment": {"total": 150.30}}')).

example(deny, mcp(shop, refund, '{"order": "o1", "amount": 10}')).
example(pass, [Lookup, mcp(shop, refund, '{"order": "o1", "amount": 10}')]) :- lookup(Lookup).
example(ask, [Lookup, mcp(shop, refund, '{"order": "o1", "amount": 150.30}')]) :- lookup(Lookup).
example(deny, [Lookup, mcp(shop, refund, '{"order": "o1", "amount": -5}')]) :- lookup(Lookup).
example(deny, [Lookup, Refund, Refund]) :- lookup(Lookup), Refund = mcp(shop, refund, '{"order": "o1", "amount": 75.16}').
