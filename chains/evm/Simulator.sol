// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.0;

interface Token {
    function balanceOf(address owner) external view returns (uint256);
}

/// Never deployed: a state override puts this code at an address for the length of one read.
contract Simulator {
    struct Call {
        address to;
        uint256 value;
        bytes data;
    }

    receive() external payable {}

    /// At a wallet's address, makes its calls in order. Reverts as the first that fails does, or if one returns false.
    function runAll(Call[] calldata calls) public returns (bytes memory output) {
        for (uint256 i; i < calls.length; i++) {
            bool ok;
            (ok, output) = calls[i].to.call{value: calls[i].value}(calls[i].data);
            if (!ok) {
                assembly ("memory-safe") {
                    revert(add(output, 32), mload(output))
                }
            }
            require(output.length == 0 || bytes32(output) != 0);
        }
    }

    /// As `runAll`, with how much of the token each holder gains by it.
    function measure(Call[] calldata calls, Token token, address[] calldata holders)
        external
        returns (int256[] memory gains, bytes memory output)
    {
        gains = new int256[](holders.length);
        for (uint256 i; i < holders.length; i++) gains[i] = -int256(token.balanceOf(holders[i]));
        output = runAll(calls);
        for (uint256 i; i < holders.length; i++) gains[i] += int256(token.balanceOf(holders[i]));
    }

    /// Each call has gas of its own, so that one thin pool cannot starve the quotes after it. A failure gives no bytes.
    function tryEach(address to, bytes[] calldata inputs, uint256 gasEach) external returns (bytes[] memory outputs) {
        outputs = new bytes[](inputs.length);
        for (uint256 i; i < inputs.length; i++) {
            require(gasleft() > gasEach);
            (bool ok, bytes memory output) = to.call{gas: gasEach}(inputs[i]);
            if (ok) outputs[i] = output;
        }
    }
}
