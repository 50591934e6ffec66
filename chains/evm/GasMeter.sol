// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.0;

/// Never deployed: a state override puts this code at a wallet's address for the length of one read.
contract GasMeter {
    /// Each call has gas of its own, since an old token's failed `assert` uses up all that it is given.
    uint256 constant GAS_EACH = 1_000_000;

    /// The gas that each call to the token uses if it is the only one. Zero for one that reverts or returns false.
    function measureEach(address token, bytes[] calldata inputs) external returns (uint256[] memory gasUsed) {
        gasUsed = new uint256[](inputs.length);
        for (uint256 i; i < inputs.length; i++) {
            try this.measureAndUndo{gas: GAS_EACH}(token, inputs[i]) {}
            catch (bytes memory output) {
                if (output.length == 32) gasUsed[i] = uint256(bytes32(output));
            }
        }
    }

    /// It reverts with its answer. That undoes the call, and makes the storage that it touched cold again.
    function measureAndUndo(address token, bytes memory input) external {
        uint256 gasBefore = gasleft();
        (bool ok, bytes memory output) = token.call(input);
        uint256 gasUsed = gasBefore - gasleft();
        require(ok && (output.length == 0 || (output.length >= 32 && uint256(bytes32(output)) == 1)));
        assembly ("memory-safe") {
            mstore(0, gasUsed)
            revert(0, 32)
        }
    }
}
